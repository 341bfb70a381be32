/* Thrust 1 includes this and uses nothing of it. The calculator that NVIDIA has here is missing: the runtime's
   cudaOccupancy calls give the same answers. */
#pragma once
