// PyTorch's CPU build has its CUDA headers, but not this one, which its GPU builds generate. It has nothing to define.
#pragma once
