#include "sim/fit/median.h"

// Hoare's selection: each pass parts the numbers about a pivot, and keeps the side that holds the middle.
double median(double *numbers, size_t count) {
    const ptrdiff_t middle = (ptrdiff_t)(count / 2);
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        double pivot = numbers[middle];
        ptrdiff_t up = low, down = high;
        while (up <= down) {
            while (numbers[up] < pivot)
                up++;
            while (numbers[down] > pivot)
                down--;
            if (up <= down) {
                double larger = numbers[up];
                numbers[up++] = numbers[down];
                numbers[down--] = larger;
            }
        }
        low = down < middle ? up : low;
        high = up > middle ? down : high;
    }
    return numbers[middle];
}
