// What AMD's IR imports under another name or type than the library has it. `front/imports.rs` looks these up.
//
// `__hipze_import_NAME` stands for the import NAME, or for the intrinsic `llvm.amdgcn.NAME`.
#pragma once

#define IMPORT_AXIS(axis, index)                                                      \
  EXPORT u32 __hipze_import_workitem_id_##axis() { return __hipze_thread_idx(index); } \
  EXPORT u32 __hipze_import_workgroup_id_##axis() { return __hipze_block_idx(index); }
IMPORT_AXIS(x, 0) IMPORT_AXIS(y, 1) IMPORT_AXIS(z, 2)

EXPORT u32 __hipze_import_wavefrontsize() { return __hipze_warp_size(); }
EXPORT u32 __hipze_import_groupstaticsize() { return __hipze_static_shared_bytes(); }
EXPORT bool __hipze_import_is_shared(const void* pointer) { return __hipze_is_shared(pointer); }
EXPORT bool __hipze_import_is_private(const void* pointer) { return __hipze_is_private(pointer); }
EXPORT u64 __hipze_import_ballot(bool predicate) { return ballot(predicate); }
EXPORT u64 __hipze_import_icmp(u32 a, u32 b, int predicate) { return __builtin_amdgcn_uicmp(a, b, predicate); }

namespace {

// A `printf` comes in several calls of one function. They pass on a number, which here is the address of this.
struct Message {
  u32 is_error, count;
  // The format, and then the arguments. The compiler gives it room for all.
  u64 items[];

  HIPZE_DEVICE void add(u64 item) { items[count++] = item; }

  HIPZE_DEVICE u64 end(bool is_last) const {
    if (!is_last) return u64(this);
    const char* format = (const char*)items[0];
    if (!is_error) return __hipze_printf_counted(format, items + 1, count - 1);
    return write_record(RecordKind::Stderr, format, items + 1, count - 1, false) ? 0 : -1;
  }
};

}  // namespace

EXPORT_INLINE u64 __hipze_begin_message(void* memory, bool is_error) {
  Message& message = *(Message*)memory;
  return message.is_error = is_error, message.count = 0, u64(memory);
}

#define IMPORT_PRINTF(name)                                                                                          \
  EXPORT_INLINE u64 __hipze_import___ockl_##name##_append_string_n(u64 message, const char* text, u64, u32 is_last) { \
    return ((Message*)message)->add(u64(text)), ((Message*)message)->end(is_last);                                   \
  }                                                                                                                  \
  EXPORT_INLINE u64 __hipze_import___ockl_##name##_append_args(u64 message, u32 count, u64 a, u64 b, u64 c, u64 d,   \
                                                               u64 e, u64 f, u64 g, u32 is_last) {                   \
    const u64 values[] = {a, b, c, d, e, f, g};                                                                      \
    for (u32 i = 0; i < count; i++) ((Message*)message)->add(values[i]);                                             \
    return ((Message*)message)->end(is_last);                                                                        \
  }
IMPORT_PRINTF(printf) IMPORT_PRINTF(fprintf)
