// A TEAM of work-items takes a row of queries, and a work-group ROWS rows of one matrix. The keys,
// and then the values, pass through local memory in tiles of KEYS x TEAM. Each of a team adds up a
// RUN of the softmax's terms.
//
// Tiles are padded with zeros, which can change only the sign of a sum that is zero. Adding it to
// `total`, or taking its exponential, leaves no trace of that.

#define OPERANDS 5
#include "../../kernels/softmax/formula.cl"

#define LONGEST (TEAM * RUN)
#define EACH(i, count) UNROLL for (uint i = 0; i < (count); i++)

enum { Q, K, V, MASK, DST };

typedef struct {
    Walk batch;
    Divisor bands;
    idx pitch[OPERANDS], step[OPERANDS];  // strides between rows, and along a row
    idx height, depth, length, width, has_mask;
} Layout;

typedef struct { float query_factor, key_factor, factor, divisor; } Numbers;

// The spare column is against bank conflicts.
typedef struct { float of[KEYS][TEAM + 1], query[ROWS][TEAM]; } Tile;

// A work-item's part of one column of a tile. Only the column's first `count` elements exist.
typedef struct { float of[KEYS / ROWS], query; idx count; } Part;

#define OWN_TEAM ((uint)get_local_id(0) / TEAM)
#define LANE ((uint)get_local_id(0) % TEAM)
#define HAS_KEY(i) (i * ROWS + OWN_TEAM < part->count)

// Of a matrix with `keys` x `columns` elements left.
INLINE void load(Part *part, global const float *from, idx at, idx pitch, idx step, idx keys,
                 idx columns)
{
    idx own = at + OWN_TEAM * pitch + LANE * step;
    part->count = LANE < columns ? keys : 0;
    EACH(i, KEYS / ROWS) part->of[i] = from[HAS_KEY(i) ? own : at], own += ROWS * pitch;
}

INLINE void share_out(local Tile *tile, const Part *part, float factor, float query_factor)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH(i, KEYS / ROWS)
        tile->of[i * ROWS + OWN_TEAM][LANE] = HAS_KEY(i) ? part->of[i] * factor : 0;
    tile->query[OWN_TEAM][LANE] = part->count ? part->query * query_factor : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE float total_of_run(int by, local const float4 *run)
{
    float quads[4];
    EACH(i, 4) quads[i] = total_of_4(by, run[i]);
    return total_of_4(by, vload4(0, quads));
}

// The tree of one number from each of a team.
INLINE float total_of_team(int by, float x, local float4 totals[TEAM / 4])
{
    ((local float *)totals)[LANE] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    const float left = total_of_run(by, totals), right = total_of_run(by, totals + RUN / 4);
    return COMBINE(by, left, right);
}

// Each tile is loaded while the one before is multiplied.
FOR_GPUS kernel __attribute__((reqd_work_group_size(ROWS * TEAM, 1, 1)))
void attention(Layout p, Numbers numbers, global const float *restrict queries,
               global const float *restrict keys, global const float *restrict values,
               global const float *restrict mask, global bits *restrict dst)
{
    local Tile tile __attribute__((aligned(16)));
    local float4 rows[ROWS][LONGEST / 4], totals[ROWS][TEAM / 4];
    local float *scores = (local float *)rows[OWN_TEAM];
    idx matrix = get_group_id(0);
    const idx m = split(&matrix, &p.bands) * ROWS + OWN_TEAM;
    const Offsets at = locate(&p.batch, matrix);
    const idx length = m < p.height ? p.length : 0;
    Part next;
#define IN_ROW(o, column) (idx)(at.of[o] + m * p.pitch[o] + (column) * p.step[o])
#define LOAD_KEYS(first, k) \
    load(&next, keys, at.of[K] + (k) * p.pitch[K] + (first) * p.step[K], p.step[K], p.pitch[K], \
         p.length - (first), p.depth - (k)), \
    next.query = length && (k) + LANE < p.depth ? queries[IN_ROW(Q, (k) + LANE)] : 0
#define LOAD_VALUES(first, left) \
    load(&next, values, at.of[V] + (first) * p.pitch[V] + (left) * p.step[V], p.pitch[V], \
         p.step[V], p.length - (first), p.width - (left))
#define EACH_KEY(j) EACH(j, KEYS / TEAM) if (first + j * TEAM < length)
#define EACH_SCORE(n) for (uint n = LANE; n - LANE < length; n += TEAM)

    LOAD_KEYS(0, 0);
    float largest = neutral(BY_MAXIMUM);
    for (idx first = 0; first < p.length; first += KEYS) {
        float sum[KEYS / TEAM] = {0}, addend[KEYS / TEAM] = {0};
        EACH_KEY(j) if (p.has_mask && first + j * TEAM + LANE < length)
            addend[j] = mask[IN_ROW(MASK, first + j * TEAM + LANE)];
        for (idx k = 0; k < p.depth; k += TEAM) {
            share_out(&tile, &next, numbers.key_factor, numbers.query_factor);
            const bool is_last = k + TEAM >= p.depth;
            if (is_last && first + KEYS >= p.length) LOAD_VALUES(0, 0);
            else LOAD_KEYS(is_last ? first + KEYS : first, is_last ? 0 : k + TEAM);
            EACH_KEY(j) IN_ORDER EACH(t, TEAM) sum[j] =
                multiply_add(tile.query[OWN_TEAM][t], tile.of[j * TEAM + LANE][t], sum[j]);
        }
        EACH_KEY(j) if (first + j * TEAM + LANE < length) {
            float score = sum[j] * numbers.factor;
            if (numbers.divisor != 1) score = exact_divide(score, numbers.divisor);
            scores[first + j * TEAM + LANE] = score += addend[j];
            largest = COMBINE(BY_MAXIMUM, largest, score);
        }
    }

    const float centre = centre_of(total_of_team(BY_MAXIMUM, largest, totals[OWN_TEAM]), length);
    EACH_SCORE(n) scores[n] = n < length ? shifted(scores[n], centre) : neutral(BY_SUM);
    barrier(CLK_LOCAL_MEM_FENCE);
    local const float4 *run = rows[OWN_TEAM] + LANE * RUN / 4;
    const float own = LANE * RUN < length ? total_of_run(BY_SUM, run) : neutral(BY_SUM);
    const float scale = scale_of(total_of_team(BY_SUM, own, totals[OWN_TEAM]), length, 0);
    EACH_SCORE(n) scores[n] = scaled(scores[n], scale);

    for (idx left = 0; left < p.width; left += TEAM) {
        float sum = 0, total = 0;
        for (idx first = 0; first < p.length; first += KEYS) {
            share_out(&tile, &next, 1, 1);
            const bool is_last = first + KEYS >= p.length;
            if (!is_last || left + TEAM < p.width)
                LOAD_VALUES(is_last ? 0 : first + KEYS, is_last ? left + TEAM : left);
            if (first % DOT_BLOCK == 0) total += sum, sum = 0;
            EACH_KEY(j) IN_ORDER EACH(t, TEAM / 4) {
                const float4 weights = rows[OWN_TEAM][(first + j * TEAM) / 4 + t];
#define ADD(i) sum = multiply_add(weights.s##i, tile.of[j * TEAM + 4 * t + i][LANE], sum)
                ADD(0), ADD(1), ADD(2), ADD(3);
            }
        }
        if (length && left + LANE < p.width)
            dst[IN_ROW(DST, left + LANE)] = one_nan(to_bits(total + sum));
    }
}
