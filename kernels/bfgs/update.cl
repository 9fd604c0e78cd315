/* A buffer holds the rows of the inverse Hessian from `first_row` on. A work-group takes two of
 * them, so that each load of the vectors serves both. n and `first_row` are even. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define ROWS 2

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
set_diagonal(double value, __global double *matrix, uint n, uint first_row)
{
    for (uint row = get_group_id(0) * ROWS; row < (get_group_id(0) + 1) * ROWS; row++)
        for (uint column = get_local_id(0); column < n; column += GROUP)
            matrix[(size_t)row * n + column] = column == first_row + row ? value : 0.0;
}

__kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void
update(__global const double2 *restrict vectors, __global double2 *restrict matrix, uint n,
       uint first_row, __global double *restrict product)
{
    __local double2 partial[GROUP];
    uint item = get_local_id(0);
    uint pairs = n / 2;
    uint row = first_row + get_group_id(0) * ROWS;
    __global double2 *upper = matrix + (size_t)get_group_id(0) * ROWS * pairs;
    __global double2 *lower = upper + pairs;
    double2 row_s = vectors[row / 2];
    double2 row_u = vectors[pairs + row / 2];
    double2 sums = (double2)(0.0);
    for (uint at = item; at < pairs; at += GROUP) {
        double2 first = upper[at], second = lower[at];
        double2 s = vectors[at], u = vectors[pairs + at], gradient = vectors[2 * pairs + at];
        upper[at] = first += row_s.x * u + row_u.x * s;
        lower[at] = second += row_s.y * u + row_u.y * s;
        sums +=
            (double2)(first.x, second.x) * gradient.x + (double2)(first.y, second.y) * gradient.y;
    }
    partial[item] = sums;
    for (uint active = GROUP / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < active)
            partial[item] += partial[item + active];
    }
    if (item == 0)
        vstore2(partial[0], 0, product + row);
}
