//! Source lines, from clang's debug information.

use llvm_sys::{core::*, debuginfo::*};

use super::{Module, Value, context, instruction::metadata_kind, short_text};

const KEPT: &str = "hipze.line";

/// A file, as the compiler's command line led to it, and a line of it.
pub type Line = (String, u32);

impl Module {
    /// Whether the source was compiled with `-g`. Without it there are lines too, for errors, but no format for them.
    pub fn wants_lines(&self) -> bool {
        let key = &b"Dwarf Version"[..];
        !llvm!(LLVMGetModuleFlag(self.0, key, key.len())).is_null()
    }

    pub fn strip_debug_info(&self) {
        llvm!(LLVMStripModuleDebugInfo(self.0));
    }
}

impl Value {
    /// Gives an instruction a line that needs no debug information.
    pub fn keep_line(self, (file, line): &Line) {
        let file = llvm!(LLVMMDStringInContext2(context(), file.as_bytes(), file.len()));
        self.set_node(KEPT, vec![file, llvm!(LLVMValueAsMetadata(Value::i32(*line)))]);
    }

    /// Gives a function the debug information of the one whose body it has taken.
    pub fn take_lines(self, source: Value) {
        let subprogram = llvm!(LLVMGetSubprogram(source));
        llvm!(LLVMSetSubprogram(self, subprogram));
    }

    pub fn kept_line(self) -> Option<Line> {
        let node = Self::new(llvm!(LLVMGetMetadata(self, metadata_kind(KEPT))))?;
        Some((short_text(|length| llvm!(LLVMGetMDString(node.operand(0), length))), node.operand(1).as_u64()? as u32))
    }

    /// An instruction's line, and then that of each call that it was inlined at. Merged code has the line 0.
    fn lines(self) -> Vec<Line> {
        let (mut location, mut lines) = (llvm!(LLVMInstructionGetDebugLoc(self)), Vec::new());
        while !location.is_null() {
            let scope = llvm!(LLVMDILocationGetScope(location));
            let file = llvm!(LLVMDIScopeGetFile(scope));
            if !file.is_null() {
                let name = short_text(|length| llvm!(LLVMDIFileGetFilename(file, length)));
                lines.push((name, llvm!(LLVMDILocationGetLine(location))));
            }
            location = llvm!(LLVMDILocationGetInlinedAt(location));
        }
        lines
    }

    /// The innermost of [`Self::lines`] that is the program's own, and not in a header of HIP or the standard library.
    pub fn own_line(self) -> Option<Line> {
        const HEADERS: [&str; 3] = ["include/hip/", "include/c++/", "lib/clang/"];
        let lines = self.lines();
        let own = lines.iter().find(|(file, _)| !HEADERS.iter().any(|folder| file.contains(folder)));
        own.or(lines.last()).filter(|(_, line)| *line != 0).cloned()
    }
}
