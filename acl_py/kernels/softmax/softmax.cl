#include "formula.cl"
#include "row_wise/variants.cl"
