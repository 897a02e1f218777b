// For GPUs. A team of 2^shift work-items keeps a segment of a row in registers, QUADS runs of four
// elements in each, and a work-group holds as many teams as fit.

#include "stages.cl"
#include "vectors.cl"

#define GROUP_BITS 8
#define QUADS 4
#define TILES_AHEAD 256  // of a prefetch, which keeps memory busy while trees are added up
#define EACH_QUAD UNROLL for (int q = 0; q < QUADS; q++)
#define LANEWISE(f) (f(s0), f(s1), f(s2), f(s3))

// Neighbouring work-items take neighbouring quads of a row, or the same quad of neighbouring rows.
// SKEWED is the first, with quads that start where dst is aligned. Only WRITE, which has no
// tree, can use it.
enum { ALONG, SKEWED, ACROSS };

#if WIDE
typedef ulong4 idx4;
#else
typedef uint4 idx4;
#endif

// The levels of the teams' trees. The lowest has a gap after each 8 quads, against bank conflicts.
#define LOWEST_LEVEL ((1 << GROUP_BITS) / 8 * 9)
#define LEVELS (LOWEST_LEVEL + 64 + 16 + 4 + 1)

typedef struct { uint shift, slot, member; } Team;  // `slot` counts the work-group's teams

INLINE Team team_of(uint shift, bool across)
{
    const uint me = get_local_id(0), rest = GROUP_BITS - shift;
    const Team team = {
        shift,
        across ? me & ((1 << rest) - 1) : me >> shift,
        across ? me >> rest : me & ((1 << shift) - 1),
    };
    return team;
}

// Which of its team's quads a work-item's q-th is.
INLINE uint quad_of(Team team, int q) { return (q << team.shift) + team.member; }

INLINE void put_quad(local value4 *levels, Team team, int q, value total)
{
    const uint at = (team.slot * QUADS << team.shift) + quad_of(team, q);
    ((local value *)levels)[at + at / 32 * 4] = total;
}

// The tree of the quads that were put, for every member. The whole work-group must call it.
INLINE value team_total(int by, local value4 *levels, Team team)
{
    const uint me = get_local_id(0);
    uint width = 1 << team.shift, count = 1 << GROUP_BITS, below = 0, above = LOWEST_LEVEL;
    barrier(CLK_LOCAL_MEM_FENCE);
    do {
        const uint at = below ? below + me : me + me / 8;
        if (me < count) ((local value *)(levels + above))[me] = total_of_4(by, levels[at]);
        barrier(CLK_LOCAL_MEM_FENCE);
        below = above, count /= 4, above += count, width /= 4;
    } while (width > 1);
    // Now each team has 1, 2 or 4 values.
    const uint left = team.shift ? 4 >> (team.shift & 1) : 1;
    local const value *x = (local const value *)(levels + below) + team.slot * left;
    const value none = neutral(by);
    return total_of_4(by, (value4)(x[0], left > 1 ? x[1] : none, left > 2 ? x[2] : none,
                                   left > 2 ? x[3] : none));
}

// How all operands' rows lie. Each has a kernel, since finding an element can cost more than the
// work on it. LINEAR rows have one stride, DENSE ones a stride of 1, and ALIGNED ones whole quads.
enum { WALKED, LINEAR, DENSE, ALIGNED };

// Four neighbours in a row, which may stick out at either end of it.
typedef struct { idx4 i; idx length; int rows; } Quad;
#define INSIDE(lane) ((quad.rows == ALIGNED ? quad.i.s0 : quad.i.lane) < quad.length)
#define TOUCHES(quad) \
    ((quad).rows == ALIGNED ? (quad).i.s0 < (quad).length : (quad).i.s3 < (quad).length + 3 && (quad).length)

INLINE Quad quad_at(idx first, Team team, int q, idx length, int rows)
{
    const Quad quad = {first + 4 * quad_of(team, q) + (idx4)(0, 1, 2, 3), length, rows};
    return quad;
}

INLINE idx4 offsets_of(const Walk *along, int o, Quad quad)
{
    if (quad.rows != WALKED) return quad.i * (quad.rows == LINEAR ? along->outer_stride[o] : 1);
    if (run_from(along, quad.i.s0) >= 4)
        return locate(along, quad.i.s0).of[o] + (idx4)(0, 1, 2, 3) * step_of(along, o);
    idx4 at = 0;
    _Pragma("unroll 1") for (int k = 0; k < 4; k++)
        at = (idx4)(at.s123, locate(along, quad.i.s0 + k).of[o]);
    return at;
}

INLINE bool is_vector(const Walk *along, int o, Quad quad, global const bits *address)
{
    if (quad.rows == ALIGNED || quad.rows == LINEAR) return quad.rows == ALIGNED;
    const bool is_run =
        quad.rows == DENSE || (step_of(along, o) == 1 && run_from(along, quad.i.s0) >= 4);
    return is_run & INSIDE(s0) & INSIDE(s3) & ((size_t)address % sizeof(bits4) == 0);
}

INLINE bits4 load_quad(global const bits *from, Offsets start, const Walk *along, int o, Quad quad)
{
    if (quad.rows != LINEAR && !TOUCHES(quad)) return 0;
    const idx4 at = start.of[o] + offsets_of(along, o, quad);
    if (is_vector(along, o, quad, from + at.s0)) return *(global const bits4 *)(from + at.s0);
#define LOADED(lane) (bits)(INSIDE(lane) ? from[at.lane] : 0)
    return (bits4)LANEWISE(LOADED);
}

INLINE value4 to_values(bits4 x)
{
#define READ(lane) to_value(x.lane)
    return (value4)LANEWISE(READ);
}

INLINE value quad_total(int by, Quad quad, value4 terms)
{
#define KEPT(lane) INSIDE(lane) ? terms.lane : neutral(by)
    if (quad.rows == ALIGNED) return INSIDE(s0) ? total_of_4(by, terms) : neutral(by);
    return total_of_4(by, (value4)LANEWISE(KEPT));
}

#if MAPS
INLINE void write_quad(CONTEXT, Offsets start, Quad quad, value4 y, value scale)
{
    const Walk *along = &layout->along;
#define SCALED(lane) scaled(y.lane, scale)
    y = (value4)LANEWISE(SCALED);
#if AFFINE
    if (layout->has_weight) y *= to_values(load_quad(weight, start, along, WEIGHT, quad));
    if (layout->has_bias) y += to_values(load_quad(bias, start, along, BIAS, quad));
#endif
#define STORED(lane) stored(y.lane)
    const bits4 results = (bits4)LANEWISE(STORED);
    const idx4 at = start.of[DST] + offsets_of(along, DST, quad);
    if (is_vector(along, DST, quad, dst + at.s0)) {
        *(global bits4 *)(dst + at.s0) = results;
    } else {
        if (INSIDE(s0)) dst[at.s0] = results.s0;
        if (INSIDE(s1)) dst[at.s1] = results.s1;
        if (INSIDE(s2)) dst[at.s2] = results.s2;
        if (INSIDE(s3)) dst[at.s3] = results.s3;
    }
}
#endif

#define EACH_TILE(n) for (idx n = get_group_id(0); n < tiles; n += get_num_groups(0))

// A tile is one segment of each of a work-group's rows. `minor` counts what varies faster from one
// tile to the next: the blocks of rows if ACROSS, and otherwise the segments.
INLINE void take_tiles(CONTEXT, idx shift, idx order, idx tiles, const Divisor *minor, int rows,
                       local value4 *levels)
{
    const Team team = team_of(shift, order == ACROSS);
    EACH_TILE(n) {
        // A stage starts where the one before it ended, which is still in the cache.
        idx slow = stage == TOTAL ? tiles - 1 - n : n;
        const idx fast = split(&slow, minor), segment = order == ACROSS ? slow : fast;
        const idx wanted = ((order == ACROSS ? fast : slow) << (GROUP_BITS - shift)) + team.slot;
        const bool exists = wanted < layout->count;
        const idx row = exists ? wanted : 0, length = exists ? layout->length : 0;
        const Offsets start = locate(&layout->rows, row);
        const idx first =
            (segment * 4 * QUADS << shift) - (order == SKEWED ? start.of[DST] % 4 : 0);
#define QUAD quad_at(first, team, q, length, rows)

        // Nothing is computed until all loads are under way.
        bits4 loaded[QUADS];
        EACH_QUAD loaded[q] = load_quad(src, start, &layout->along, SRC, QUAD);
        const idx soon = wanted + (TILES_AHEAD << (GROUP_BITS - shift));
        const idx part = 4 * QUADS * team.member;
        if (GPU && MAPS && rows >= DENSE && stage == WHOLE && soon < layout->count && part < length)
            PREFETCH(src + (idx)(locate(&layout->rows, soon).of[SRC] + part));
        value4 y[QUADS];
        EACH_QUAD y[q] = to_values(loaded[q]);

        value centre = 0, total = 0;
        if (RUNS(CENTRE)) {
            EACH_QUAD put_quad(levels, team, q, quad_total(CENTRE_BY, QUAD, y[q]));
            total = team_total(CENTRE_BY, levels, team);
        }
        if (CENTRED && stage != CENTRE) {
            centre = RUNS(CENTRE) ? centre_of(total, length) : CENTRE_AT(row);
#define SHIFTED(lane) shifted(y[q].lane, centre)
            EACH_QUAD if (TOUCHES(QUAD)) y[q] = (value4)LANEWISE(SHIFTED);
        }
        if (RUNS(TOTAL)) {
#define TERM(lane) term(y[q].lane)
            EACH_QUAD put_quad(levels, team, q, quad_total(TOTAL_BY, QUAD, (value4)LANEWISE(TERM)));
            total = team_total(TOTAL_BY, levels, team);
        }
#if MAPS
        if (RUNS(WRITE)) {
            const value scale = RUNS(TOTAL) ? scale_of(total, length, epsilon) : SCALE_AT(row);
            EACH_QUAD if (TOUCHES(QUAD)) write_quad(IN_CONTEXT, start, QUAD, y[q], scale);
        }
#endif
        if (!(MAPS && RUNS(WRITE)) && exists && !team.member)
            store_total(IN_CONTEXT, row, segment, total);
        if (rows != WALKED) return;  // without a loop, it needs fewer registers
    }
}

#define TEAMS_KERNEL(name, rows) \
    FOR_GPUS kernel void name(ROW_WISE, idx shift, idx order, idx tiles, Divisor minor) \
    { \
        local value4 levels[LEVELS]; \
        const Layout *layout = &described; \
        take_tiles(IN_CONTEXT, shift, order, tiles, &minor, rows, levels); \
    }
TEAMS_KERNEL(teams, WALKED)
TEAMS_KERNEL(linear_teams, LINEAR)
TEAMS_KERNEL(dense_teams, DENSE)
TEAMS_KERNEL(aligned_teams, ALIGNED)

#if !MAPS
// For long dense rows that are only added up. A work-group takes a segment four times as long as a
// team's, and has no barrier until `quads` holds the total of each quad of that.
// It is not FOR_GPUS, with which pip's PoCL builds it wrongly.
kernel void long_totals(ROW_WISE, Divisor per_row, local value4 *quads)
{
    local value4 levels[LEVELS];
    const Layout *layout = &described;
    const Team team = team_of(GROUP_BITS, false);
    const idx round = 4 * QUADS << GROUP_BITS;
    idx row = get_group_id(0);
    const idx segment = split(&row, &per_row), begin = 4 * round * segment;
    const idx length = lesser(layout->length - begin, 4 * round);
    global const bits *from = src + (idx)(locate(&layout->rows, row).of[SRC] + begin);
    local value *totals = (local value *)quads;
    for (idx first = 0; first < length; first += round) {
        bits4 x[QUADS];
#define OWN quad_at(first, team, q, length, DENSE)
#define LOADED_AT(lane) (bits)(INSIDE(lane) ? from[quad.i.lane] : 0)
        if (first + round <= length && (size_t)from % sizeof(bits4) == 0) {
            EACH_QUAD x[q] = *(global const bits4 *)(from + OWN.i.s0);
        } else EACH_QUAD {
            const Quad quad = OWN;
            x[q] = (bits4)LANEWISE(LOADED_AT);
        }
        EACH_QUAD if (OWN.i.s0 < length)
            totals[OWN.i.s0 / 4] = quad_total(TOTAL_BY, OWN, to_values(x[q]));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_QUAD {
        const Quad quad = quad_at(0, team, q, (length + 3) / 4, DENSE);
#define HELD(lane) INSIDE(lane) ? totals[quad.i.lane] : neutral(TOTAL_BY)
        const value4 held = INSIDE(s3) ? quads[quad_of(team, q)] : (value4)LANEWISE(HELD);
        put_quad(levels, team, q, total_of_4(TOTAL_BY, held));
    }
    const value total = team_total(TOTAL_BY, levels, team);
    if (!team.member) store_total(IN_CONTEXT, row, segment, total);
}
#endif

// The next level of a tree: each row has `count` of `below`, which are the totals of its segments.
FOR_GPUS kernel void merge_in_teams(ROW_WISE, idx shift, idx tiles, global const value *below,
                                    idx count)
{
    local value4 levels[LEVELS];
    const Layout *layout = &described;
    const Team team = team_of(shift, false);
    EACH_TILE(n) {
        const idx segment = n % segments, row = (n / segments << (GROUP_BITS - shift)) + team.slot;
        const idx first = segment * 4 * QUADS << shift, length = row < layout->count ? count : 0;
        EACH_QUAD {
            const Quad quad = quad_at(first, team, q, length, DENSE);
#define PARTIAL(lane) INSIDE(lane) ? below[row * count + quad.i.lane] : neutral(BY(stage))
            put_quad(levels, team, q, total_of_4(BY(stage), (value4)LANEWISE(PARTIAL)));
        }
        const value total = team_total(BY(stage), levels, team);
        if (length && !team.member) store_total(IN_CONTEXT, row, segment, total);
    }
}
