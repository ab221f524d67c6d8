# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False
"""The kernels of knn.py."""

from libc.stdint cimport int32_t

from dense_armor_ros.learners._loops cimport as_doubles, as_indices, check, scratch

# Samples that are measured together, in loops that vectorise and stay in the cache.
cdef enum:
    BLOCK = 32


cdef inline int measure(
    const double* gaps, const double* metric, Py_ssize_t size, double* lengths
):
    """`z @ M @ z` for each column `z` of one block, from the lower triangle of `M`."""
    cdef Py_ssize_t i, j, b
    cdef double w0, w1, w2, w3, pair
    cdef double[BLOCK] mapped
    cdef const double* row = NULL
    cdef const double* z
    for b in range(BLOCK):
        lengths[b] = 0.0
    for i in range(size):
        if metric != NULL:
            row = metric + i * size
        w0, z = 0.5 if row == NULL else 0.5 * row[i], gaps + i * BLOCK
        for b in range(BLOCK):
            mapped[b] = w0 * z[b]
        j = 0
        while row != NULL and j < i:
            w0, z = row[j], gaps + j * BLOCK
            if j + 4 <= i:  # Four rows at once spare most loads and stores of `mapped`.
                w1, w2, w3 = row[j + 1], row[j + 2], row[j + 3]
                for b in range(BLOCK):
                    pair = w0 * z[b] + w1 * z[BLOCK + b]
                    mapped[b] += pair + (w2 * z[2 * BLOCK + b] + w3 * z[3 * BLOCK + b])
                j += 4
            else:
                for b in range(BLOCK):
                    mapped[b] += w0 * z[b]
                j += 1
        for b in range(BLOCK):
            lengths[b] += 2.0 * mapped[b] * gaps[i * BLOCK + b]
    return 0


def nearest_slots(
    const double[:, ::1] window not None,
    const int32_t[::1] codes not None,
    const double[:, ::1] metric,
    const double[::1] x not None,
    Py_ssize_t count,
    Py_ssize_t k,
):
    cdef Py_ssize_t size = x.shape[0], block, start, width, i, b, slot, other, place, found = 0
    check(0 < k <= count <= codes.shape[0] == window.shape[1] and window.shape[0] == size)
    check(metric is None or metric.shape[0] == metric.shape[1] == size)
    cdef const double* matrix = NULL
    if metric is not None:
        matrix = &metric[0, 0]
    gap_room, length_room, slot_room = scratch(size * BLOCK), scratch(count + BLOCK), scratch(k + 1)
    cdef double* gaps = as_doubles(gap_room)
    cdef double* squared = as_doubles(length_room)
    cdef Py_ssize_t* best = as_indices(slot_room)
    cdef const double* samples
    cdef double centre

    for block in range((count + BLOCK - 1) // BLOCK):
        start = block * BLOCK
        width = count - start
        for i in range(size):
            samples, centre = &window[i, start], x[i]
            if width >= BLOCK:
                for b in range(BLOCK):
                    gaps[i * BLOCK + b] = samples[b] - centre
            else:
                for b in range(BLOCK):
                    gaps[i * BLOCK + b] = samples[b] - centre if b < width else 0.0
        measure(gaps, matrix, size, squared + start)

    for slot in range(count):
        place = found
        while place:
            other = best[place - 1]
            if squared[other] < squared[slot]:
                break
            if squared[other] == squared[slot] and codes[other] <= codes[slot]:
                break
            best[place] = other
            place -= 1
        best[place] = slot
        found = min(found + 1, k)
    return [best[i] for i in range(k)], [squared[best[i]] for i in range(k)]


def draw_partners(const int32_t[::1] codes not None, Py_ssize_t count, int32_t code, random):
    cdef Py_ssize_t slot, same = 0, others = 0
    cdef bint matches
    check(0 <= count <= codes.shape[0])
    same_room, other_room = scratch(count), scratch(count)
    cdef Py_ssize_t* alike = as_indices(same_room)
    cdef Py_ssize_t* unlike = as_indices(other_room)
    for slot in range(count):
        alike[same] = unlike[others] = slot
        matches = codes[slot] == code
        same += matches
        others += not matches
    if not (same and others):
        return None
    cdef double first = random(), second = random()
    check(0.0 <= first < 1.0 and 0.0 <= second < 1.0)
    return alike[<Py_ssize_t>(first * same)], unlike[<Py_ssize_t>(second * others)]
