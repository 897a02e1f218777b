// The kernels of a row-wise operator, which includes this last. See stages.cl.

#include "general.cl"

#if TEAMS
#include "teams.cl"
#else
#include "rows.cl"
#include "columns.cl"
#endif
