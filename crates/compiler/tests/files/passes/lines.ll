; RUN: passes lines

; CHECK: store i32 1, ptr addrspace(1) %out, align 4, !hipze.line
; CHECK-NOT: !dbg
; CHECK: main.hip{{.*}}12
define spir_kernel void @k(ptr addrspace(1) %out) !dbg !3 {
  store i32 1, ptr addrspace(1) %out, !dbg !4
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!2}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DIFile(filename: "main.hip", directory: "")
!2 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !1, emissionKind: LineTablesOnly)
!3 = distinct !DISubprogram(name: "k", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !2)
!4 = !DILocation(line: 12, scope: !3)
