// Where a work-item is in its NDRange, and its fences.

// Each call of these becomes a hidden parameter of the kernel.
PURE size_t __warpscope_offset_x(void);
PURE size_t __warpscope_offset_y(void);
PURE size_t __warpscope_offset_z(void);
PURE size_t __warpscope_work_dim(void);

#define ALONG(axis, prefix, otherwise) \
  (axis == 0 ? prefix##x() : axis == 1 ? prefix##y() : axis == 2 ? prefix##z() : otherwise)

BUILTIN uint get_work_dim(void) { return __warpscope_work_dim(); }
BUILTIN size_t get_global_offset(uint axis) { return ALONG(axis, __warpscope_offset_, 0); }
BUILTIN size_t get_local_id(uint axis) { return ALONG(axis, __nvvm_read_ptx_sreg_tid_, 0U); }
BUILTIN size_t get_local_size(uint axis) { return ALONG(axis, __nvvm_read_ptx_sreg_ntid_, 1U); }
BUILTIN size_t get_group_id(uint axis) { return ALONG(axis, __nvvm_read_ptx_sreg_ctaid_, 0U); }
BUILTIN size_t get_num_groups(uint axis) { return ALONG(axis, __nvvm_read_ptx_sreg_nctaid_, 1U); }
BUILTIN size_t get_global_size(uint axis) { return get_num_groups(axis) * get_local_size(axis); }
BUILTIN size_t get_global_id(uint axis) {
  return get_global_offset(axis) + get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags) {
  if (flags & CLK_GLOBAL_MEM_FENCE) {
    __nvvm_membar_gl();
  } else {
    __nvvm_membar_cta();
  }
}
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
