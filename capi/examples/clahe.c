/* Enhances a dull frame, on the first GPU or else on the CPU. */
#include <stdio.h>

#include <cutone.h>

enum { WIDTH = 640, HEIGHT = 480 };

int main(void) {
    static uint8_t pixels[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; ++y) {
        for (int x = 0; x < WIDTH; ++x) pixels[y][x] = (uint8_t)(100 + (x + y) % 23);
    }

    /* Memory from cudaMallocPitch would be CUTONE_GPU, and be enhanced where it lies. */
    const cutone_array frame = cutone_image(pixels, CUTONE_HOST, CUTONE_U8, WIDTH, HEIGHT, 1, WIDTH);
    const cutone_clahe_settings settings = {.size = sizeof settings, .clip_limit = 2.0};
    double found[6];
    const cutone_array statistics = {found, CUTONE_HOST, CUTONE_F64, 1, {6}, {sizeof found[0]}, NULL};

    cutone_stream *stream = NULL;
    cutone_status status = cutone_cuda_count() ? cutone_stream_cuda(0, NULL, &stream) : cutone_stream_cpu(&stream);
    if (status == CUTONE_OK) status = cutone_clahe(stream, &frame, NULL, &frame, &settings);
    if (status == CUTONE_OK) status = cutone_statistics(stream, &frame, NULL, &statistics);
    cutone_stream_destroy(stream);
    if (status != CUTONE_OK) {
        fprintf(stderr, "%s\n", cutone_last_error());
        return 1;
    }
    printf("values now span %g to %g\n", found[1], found[2]);
    return 0;
}
