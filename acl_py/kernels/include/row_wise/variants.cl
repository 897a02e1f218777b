// The kernels of a row-wise operator, which includes this last. See stages.cl.

#include "general.cl"

#ifdef CHUNKS
#include "long_rows.cl"
#elif TEAMS
#include "teams.cl"
#else
#include "rows.cl"
#include "columns.cl"
#endif
