# Makes gdb answer the commands of cuda-gdb that handouts use.

# A kernel is compiled only at its launch.
set breakpoint pending on

define cuda
  if $argc == 2
    # The simulator runs one thread at a time, so another is reached by going on until it gets here.
    if $_streq("$arg0", "thread")
      set $cuda_wanted = $arg1
      tbreak *$pc if threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z) == $cuda_wanted
      continue
    else
      if $_streq("$arg0", "block")
        set $cuda_wanted = $arg1
        tbreak *$pc if blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z) == $cuda_wanted
        continue
      else
        help cuda
      end
    end
  else
    printf "block (%u,%u,%u), thread (%u,%u,%u)\n", blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y, threadIdx.z
  end
end

document cuda
Shows the block and thread that have stopped. `cuda thread N` and `cuda block N` run on until that one is here.
N counts with x fastest. The simulator runs threads one after another, so it cannot go back to an earlier one.
To stop in one thread: break FILE:LINE -force-condition if blockIdx.x == 1 && threadIdx.x == 5
end
