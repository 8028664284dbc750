#include "sim/matrix/tiles.h"

#include <glib.h>
#include <string.h>

enum { TILE_ELEMENTS_ACROSS = 512, HEADER_BYTES = MATRIX_QUESTION_BYTES - 2 * MATRIX_ANSWER_BYTES };
_Static_assert(sizeof(MatrixWork) <= HEADER_BYTES, "a question starts with its work");

// The inputs as a grid of equal rectangles. Only a transpose minds the shape; the rest see one long row.
typedef struct {
    size_t rows, columns;
    size_t height, width; // of a tile
    size_t down, across;  // tiles
} Cut;

typedef struct {
    MatrixWork work;    // the tile as a small operation of its own
    size_t row, column; // of its corner in the cut's inputs
    size_t frame;
    Cut cut;
} MatrixTile;

static size_t pieces(size_t length, size_t piece) {
    return (length + piece - 1) / piece;
}

static Cut cut_of(const MatrixWork *work) {
    size_t room = MATRIX_ANSWER_BYTES / element_bytes(work->element);
    Cut cut = {.rows = 1, .columns = work->rows * work->columns, .height = 1, .width = room};
    if (work->op == MATRIX_TRANSPOSE && cut.columns > 0) {
        cut.rows = work->rows;
        cut.columns = work->columns;
        // Nearly square, unless the matrix is too thin for that.
        cut.height = MIN(cut.rows, room / MIN(cut.columns, TILE_ELEMENTS_ACROSS));
        cut.width = room / cut.height;
    }
    cut.down = pieces(cut.rows, cut.height);
    cut.across = pieces(cut.columns, cut.width);
    return cut;
}

static MatrixTile tile_of(const MatrixRequest *request, size_t index) {
    Cut cut = cut_of(&request->work);
    MatrixTile tile = {request->work, index / cut.across % cut.down * cut.height,
                       index % cut.across * cut.width, index / cut.across / cut.down, cut};
    tile.work.rows = MIN(cut.height, cut.rows - tile.row);
    tile.work.columns = MIN(cut.width, cut.columns - tile.column);
    return tile;
}

static void copy_rows(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t rows,
                      size_t bytes) {
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * to_pitch, from + row * from_pitch, bytes);
}

size_t matrix_tile_count(const MatrixRequest *request) {
    Cut cut = cut_of(&request->work);
    return MAX(request->frames, 1) * cut.down * cut.across;
}

size_t matrix_tile_ask(const MatrixRequest *request, size_t tile, void *question) {
    MatrixTile part = tile_of(request, tile);
    size_t size = element_bytes(part.work.element), bytes = HEADER_BYTES;
    size_t pitch = part.cut.columns * size, row_bytes = part.work.columns * size;
    memcpy(memset(question, 0, HEADER_BYTES), &part.work, sizeof part.work);
    for (int i = 0; i < matrix_input_count(part.work.op); i++, bytes += matrix_input_bytes(&part.work)) {
        const char *frame = (const char *)request->input[i] + part.frame * matrix_input_bytes(&request->work);
        const char *corner = frame + part.row * pitch + part.column * size;
        copy_rows((char *)question + bytes, row_bytes, corner, pitch, part.work.rows, row_bytes);
    }
    return bytes;
}

bool matrix_tile_answer(Device *device, const void *question, void *answer, size_t *answer_bytes,
                        Error *error) {
    MatrixWork work;
    memcpy(&work, question, sizeof work);
    const char *inputs = (const char *)question + HEADER_BYTES;
    *answer_bytes = matrix_output_bytes(&work);
    return matrix_apply_on_host_memory(device, &work, inputs, inputs + matrix_input_bytes(&work), answer,
                                       error);
}

void matrix_tile_merge(const MatrixRequest *request, size_t tile, const void *answer) {
    MatrixTile part = tile_of(request, tile);
    size_t bytes = matrix_output_bytes(&part.work), size = bytes / (part.work.rows * part.work.columns);
    size_t pitch = part.cut.rows * size, row_bytes = part.work.rows * size;
    char *frame = (char *)request->output + part.frame * matrix_output_bytes(&request->work);
    char *corner = frame + part.column * pitch + part.row * size;
    // The answer is the tile transposed. One long row, too, is the same bytes as one long column.
    if (row_bytes == pitch)
        memcpy(corner, answer, bytes);
    else
        copy_rows(corner, pitch, answer, row_bytes, part.work.columns, row_bytes);
}
