// A tree holds 2^depth samples of a row, one from each run of `run` elements. A search counts the
// samples that are below its bound, and then bisects the next run.

#include "keys.cl"

// Sample `rank`, counted from 1, is the last element of its run. Past the row's end it is a key
// that is below no bound.
INLINE key sample(global const bits *sequence, idx start, idx step, idx length, idx run, idx rank)
{
    return rank * run <= length ? key_of(sequence[start + (rank * run - 1) * step]) : ~(key)0;
}

// Where to bisect run - 1 elements, once `below` samples are known to be below the bound. In a last
// run that is short it begins early, so that all searches take the same steps.
INLINE idx run_start(idx below, idx run, idx length)
{
    const idx start = below * run, latest = length - (run - 1);
    return start < latest ? start : latest;  // PoCL 3.0 may not inline min
}
