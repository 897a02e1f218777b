// The earlier names of affinity.cl, which kernels outside acl_py may use.

#include "affinity.cl"

#define SEATS AFFINITY
