warpscope_component(math USES base)

# A fused product would give other bits on hosts that have the instruction. Without the second option, GCC keeps a
# formula's choices as branches.
target_compile_options(warpscope_math PRIVATE -ffp-contract=off -fno-trapping-math)
