// A line marked "expect: KIND" must be named by a finding of that kind, and each finding must name such a line.
// Each kernel runs in two work-groups of 64, and has 256 integers for each.
#define ID get_local_id(0)
#define KERNEL(name) kernel void name(global int* all, local int* tile)
#define DATA (all + 256 * get_group_id(0))

KERNEL(localFlagForGlobal) {
  DATA[64 + ID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);  // expect: missing-fence
  DATA[ID] = DATA[127 - ID];
}

KERNEL(globalFlagForLocal) {
  tile[ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);  // expect: missing-fence
  DATA[ID] = tile[63 - ID];
}

KERNEL(oneOfTwoBarriersFences) {
  DATA[64 + ID] = tile[ID] = ID;
  barrier(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  DATA[ID] = DATA[127 - ID] + tile[63 - ID];
}

KERNEL(fenceMakesUpForFlag) {
  DATA[64 + ID] = ID;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  barrier(CLK_LOCAL_MEM_FENCE);
  DATA[ID] = DATA[127 - ID];
}

KERNEL(localFenceBetweenGroups) {
  if (ID != 0) return;
  DATA[1] = 1;  // expect: data-race
  mem_fence(CLK_LOCAL_MEM_FENCE);
  if (atomic_inc(all) == 0) return;
  mem_fence(CLK_GLOBAL_MEM_FENCE);
  all[2] = all[1] + all[257];
}

KERNEL(twoBuffers) {
  event_t events[2];
  events[0] = async_work_group_copy(tile, DATA, 64, 0);
  for (int round = 0; round < 3; ++round) {
    if (round < 2) events[~round & 1] = async_work_group_copy(tile + (~round & 1) * 64, DATA + 64, 64, 0);
    wait_group_events(1, &events[round & 1]);
    DATA[128 + ID] += tile[(round & 1) * 64 + 63 - ID];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

KERNEL(usesGapsOfStridedCopy) {
  tile[ID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t event = async_work_group_strided_copy(DATA, tile, 64, 2, 0);
  DATA[2 * ID + 1] = tile[ID];
  wait_group_events(1, &event);
}

KERNEL(barrierForWait) {
  event_t event = async_work_group_copy(tile, DATA, 64, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  DATA[64 + ID] = tile[ID];  // expect: missing-wait
  wait_group_events(1, &event);
}

KERNEL(waitsForOtherCopy) {
  event_t first = async_work_group_copy(tile, DATA, 64, 0);
  event_t second = async_work_group_copy(tile + 64, DATA, 64, 0);
  wait_group_events(1, &first);
  DATA[64 + ID] = tile[64 + ID];  // expect: missing-wait
  wait_group_events(1, &second);
}

KERNEL(neverWaits) {
  tile[ID] = ID;
  barrier(CLK_LOCAL_MEM_FENCE);
  async_work_group_copy(DATA, tile, 64, 0);  // expect: missing-wait
}

KERNEL(noBarrierBeforeCopy) {
  tile[ID] = ID;  // expect: data-race
  event_t event = async_work_group_copy(DATA, tile, 64, 0);
  wait_group_events(1, &event);
}

KERNEL(oneItemCopies) {
  event_t event = 0;
  if (ID == 0) event = async_work_group_copy(tile, DATA, 1, 0);  // expect: barrier-divergence
  wait_group_events(1, &event);
}

KERNEL(eachItemCopiesItsOwn) {
  event_t event = async_work_group_copy(tile + ID, DATA + ID, 1, 0);  // expect: barrier-divergence
  wait_group_events(1, &event);
}

kernel void paintsOneRow(write_only image2d_t image) {
  write_imagei(image, (int2)(ID, 0), get_group_id(0));  // expect: data-race
}
