// Gives each of a CPU's cores the same task at every launch, so that its data is still in that
// core's cache. A driver hands work-groups to whichever thread is free, and where cores do not
// share a last-level cache, that made a copy take more than twice as long.

#include "addressing.cl"

#define MAX_TASKS 1024  // as in runtime/commands.py

// A queue has one, which starts as zeros. Each launch clears `arrived` and `taken` again, so
// a GPU's kernel can borrow `taken` as counters.
typedef struct { uint arrived, taken[MAX_TASKS], thread[MAX_TASKS]; } Affinity;

// Each work-item gets a different task, whatever `thread` is.
INLINE uint claim_task(volatile global Affinity *affinity, uint thread)
{
    const uint tasks = get_global_size(0);
    uint task = get_global_id(0);
    if (tasks == 1) return task;
    for (uint each = 0; each < tasks; each++) {
        uint holder = SIMULATOR ? 0 : affinity->thread[each];  // a stale read is harmless
        if (!holder) holder = atomic_cmpxchg(&affinity->thread[each], 0, thread);
        if (!holder || holder == thread) {
            task = each;
            break;
        }
    }
    while (atomic_xchg(&affinity->taken[task], 1)) task = task + 1 < tasks ? task + 1 : 0;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(&affinity->arrived) == tasks - 1) {
        for (uint each = 0; each < tasks; each++) atomic_xchg(&affinity->taken[each], 0);
        atomic_xchg(&affinity->arrived, 0);
    }
    return task;
}

// For a kernel that `Plan.run_tasks` launches: its last parameter, and its first statement. A
// thread is known by the address of its local memory.
#define AFFINITY global Affinity *affinity
#define TAKE_TASK(task) \
    local uint landmark; \
    const idx task = claim_task(affinity, (uint)((size_t)&landmark >> 4) | 1)
