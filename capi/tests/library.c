/* Every function of cutone.h, on the CPU. With the argument `gpu`, several threads also compare a GPU's bytes with those. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>

#include <cutone.h>

#include "gpu.h"

#define COUNT(list) (sizeof(list) / sizeof((list)[0]))
#define NUMBERS(...) ((cutone_numbers){(const double[]){__VA_ARGS__}, COUNT(((const double[]){__VA_ARGS__}))})
#define SCALAR(...) ((cutone_operand){NULL, NUMBERS(__VA_ARGS__)})
#define OK(call) CHECK((call) == CUTONE_OK)
#define REFUSED(call, status, phrase) CHECK((call) == (status) && strstr(cutone_last_error(), phrase))
/* The call writes `out`, an array over `found`. */
#define GIVES(call, ...) CHECK((call) == CUTONE_OK && memcmp(found, (const uint8_t[]){__VA_ARGS__}, 4) == 0)

static cutone_stream *cpu;
static uint8_t pixels[4] = {10, 20, 30, 250}, selected[4] = {1, 1, 1, 0}, found[12];
static cutone_array src, mask, out;

static cutone_array row(void *data, cutone_type type, size_t count, size_t bytes) {
    return (cutone_array){data, CUTONE_HOST, type, 1, {count}, {(ptrdiff_t)bytes}, NULL};
}

static cutone_array four(void *data, cutone_type type, size_t channels, size_t bytes) {
    return cutone_image(data, CUTONE_HOST, type, 2, 2, channels, 2 * channels * bytes);
}

static void per_pixel(void) {
    const cutone_operand same = {&src, {NULL, 0}};
    GIVES(cutone_add(cpu, &src, NULL, &out, same), 20, 40, 60, 255);
    GIVES(cutone_subtract(cpu, &src, &mask, &out, SCALAR(15)), 0, 5, 15, 255);
    GIVES(cutone_subtract_from_scalar(cpu, &src, NULL, &out, NUMBERS(100)), 90, 80, 70, 0);
    GIVES(cutone_multiply(cpu, &src, NULL, &out, same, 0.1), 10, 40, 90, 255);
    GIVES(cutone_divide(cpu, &src, &out, SCALAR(4), 1, false), 2, 5, 8, 62);
    GIVES(cutone_divide(cpu, &src, &out, SCALAR(0), 1, true), 255, 255, 255, 255);
    GIVES(cutone_divide_scalar_by(cpu, &src, &out, NUMBERS(300), 2, false), 60, 30, 20, 2);
    GIVES(cutone_absdiff(cpu, &src, NULL, &out, SCALAR(25)), 15, 5, 5, 225);
    GIVES(cutone_min(cpu, &src, NULL, &out, SCALAR(25)), 10, 20, 25, 25);
    GIVES(cutone_max(cpu, &src, NULL, &out, SCALAR(25)), 25, 25, 30, 250);
    GIVES(cutone_bitwise_and(cpu, &src, NULL, &out, SCALAR(6)), 2, 4, 6, 2);
    GIVES(cutone_bitwise_or(cpu, &src, NULL, &out, SCALAR(6)), 14, 22, 30, 254);
    GIVES(cutone_bitwise_xor(cpu, &src, NULL, &out, SCALAR(6)), 12, 18, 24, 252);
    GIVES(cutone_bitwise_not(cpu, &src, NULL, &out), 245, 235, 225, 5);
    GIVES(cutone_add_weighted(cpu, &src, NULL, &out, 0.5, SCALAR(2), 3, 1), 12, 17, 22, 132);
    GIVES(cutone_flat_field(cpu, &src, &out, &mask, &src, NUMBERS(7)), 7, 7, 7, 7);
    GIVES(cutone_convert_scale(cpu, &src, &out, NUMBERS(2), NUMBERS(-30)), 0, 10, 30, 255);
    GIVES(cutone_threshold(cpu, &src, &out, SCALAR(20)), 0, 0, 255, 255);
    GIVES(cutone_copy(cpu, &src, NULL, &out), 10, 20, 30, 250);
    GIVES(cutone_fill(cpu, &mask, &out, NUMBERS(9)), 9, 9, 9, 250);

    float twos[4] = {2, 2, 2, 0};
    const cutone_array plane = four(twos, CUTONE_F32, 1, 4), colors = four(found, CUTONE_U8, 3, 1);
    GIVES(cutone_divide_by_plane(cpu, &src, &out, &plane), 5, 10, 15, 0);
    GIVES(cutone_convert_color(cpu, &src, &colors, CUTONE_GRAY, CUTONE_BGR), 10, 10, 10, 20);
    OK(cutone_fill(cpu, NULL, &colors, NUMBERS(1, 2, 3)));
    GIVES(cutone_pick_channels(cpu, &colors, &colors, (const size_t[]){2, 0, 1}, 3), 3, 1, 2, 3);
}

static void tones(void) {
    const cutone_clahe_settings one_tile = {.size = sizeof one_tile, .tiles_across = 1, .tiles_down = 1};
    GIVES(cutone_clahe(cpu, &src, NULL, &out, &one_tile), 64, 128, 191, 255);
    GIVES(cutone_equalize(cpu, &src, NULL, &out, NULL), 0, 85, 170, 255);
    GIVES(cutone_equalize(cpu, &src, NULL, &out, &(cutone_equalize_settings){.size = sizeof(cutone_equalize_settings), .pillow = true}),
          10, 20, 30, 250);
    GIVES(cutone_stretch(cpu, &src, &mask, &out, NULL, NULL), 0, 128, 255, 255);
    const cutone_range given = {.size = sizeof given, .ends = SCALAR(0, 40)};
    const cutone_stretch_settings inverted = {.size = sizeof inverted, .to = NUMBERS(100, 0)};
    GIVES(cutone_stretch(cpu, &src, NULL, &out, &given, &inverted), 75, 50, 25, 0);
    GIVES(cutone_match_histogram(cpu, &src, NULL, &out, &mask, NULL), 0, 1, 1, 1);

    const cutone_continuous_settings two_bins = {.size = sizeof two_bins, .tiles_across = 1, .tiles_down = 1, .bins = 2};
    GIVES(cutone_clahe_continuous(cpu, &src, NULL, &out, &given, &two_bins), 32, 64, 159, 255);
    cutone_video *video;
    OK(cutone_video_create(&two_bins, 0.5f, &video));
    GIVES(cutone_clahe_video(cpu, &mask, NULL, &out, &given, video), 13, 13, 13, 0);
    GIVES(cutone_clahe_video(cpu, &src, NULL, &out, &given, video), 80, 159, 207, 255);
    OK(cutone_video_reset(video));
    GIVES(cutone_clahe_video(cpu, &src, NULL, &out, &given, video), 32, 64, 159, 255);
    cutone_video_destroy(video);

    cutone_table *table;
    const cutone_array entries = row(pixels, CUTONE_U8, 4, 1);
    OK(cutone_table_create(cpu, &entries, &table));
    GIVES(cutone_look_up(cpu, &mask, &out, table), 20, 20, 20, 10);
    cutone_table_destroy(table);

    const cutone_step steps[] = {CUTONE_STEP_BRIGHTNESS, CUTONE_STEP_INVERT};
    cutone_adjust_settings chain = {.size = sizeof chain, .steps = steps, .step_count = 2, .amounts = SCALAR(2, 0)};
    GIVES(cutone_adjust(cpu, &src, NULL, &out, &chain), 235, 215, 195, 0);
    int32_t own_steps[] = {CUTONE_STEP_BRIGHTNESS, CUTONE_STEP_NONE};
    const cutone_array rows = row(own_steps, CUTONE_I32, 2, 4);
    float normalized[4];
    const cutone_array tensor = four(normalized, CUTONE_F32, 1, 4);
    chain.step_rows = &rows;
    chain.deviation = NUMBERS(0.5);
    CHECK(cutone_adjust(cpu, &src, NULL, &tensor, &chain) == CUTONE_OK && normalized[3] > 1.999f && normalized[3] < 2.001f);
}

static void measures(void) {
    int32_t counts[256], edges[3];
    const cutone_array all = row(counts, CUTONE_I32, 256, 4), two = row(counts, CUTONE_I32, 2, 4);
    CHECK(cutone_calc_hist(cpu, &src, &mask, &all) == CUTONE_OK && counts[10] == 1 && counts[250] == 0);
    CHECK(cutone_hist_even(cpu, &src, NULL, &two, 2, 0, 256) == CUTONE_OK && counts[0] == 3 && counts[1] == 1);
    CHECK(cutone_even_levels(edges, 3, 0, 40) == CUTONE_OK && edges[1] == 20);
    cutone_levels *levels;
    const cutone_array listed = row(edges, CUTONE_I32, 3, 4);
    OK(cutone_levels_create(cpu, &listed, &levels));
    CHECK(cutone_hist_range(cpu, &src, NULL, &two, levels) == CUTONE_OK && counts[0] == 1 && counts[1] == 2);
    cutone_levels_destroy(levels);

    const cutone_array ranks = row(found, CUTONE_U8, 4, 1), level = {found, CUTONE_HOST, CUTONE_U8, 0, {0}, {0}, NULL};
    GIVES(cutone_percentiles(cpu, &src, NULL, &ranks, NUMBERS(0, 50, 75, 100)), 10, 20, 30, 250);
    CHECK(cutone_otsu_threshold(cpu, &src, NULL, &level) == CUTONE_OK && found[0] == 30);
    float floats[4];
    const cutone_array ends = row(floats, CUTONE_F32, 2, 4);
    cutone_range range = {.size = sizeof range, .percents = NUMBERS(50, 75)};
    CHECK(cutone_tone_range(cpu, &src, NULL, &ends, &range) == CUTONE_OK && floats[0] == 20 && floats[1] == 30);
    range.ends.array = &ends;
    GIVES(cutone_stretch(cpu, &src, NULL, &out, &range, NULL), 0, 0, 255, 255);
    double six[6];
    const cutone_array statistics = row(six, CUTONE_F64, 6, 8);
    CHECK(cutone_statistics(cpu, &src, &mask, &statistics) == CUTONE_OK && six[0] == 3 && six[4] == 20);
    const cutone_array frames = {pixels, CUTONE_HOST, CUTONE_U8, 3, {2, 1, 2}, {2, 2, 1}, "NHW"};
    const cutone_array mean = cutone_image(floats, CUTONE_HOST, CUTONE_F32, 2, 1, 1, 8);
    CHECK(cutone_mean_of_frames(cpu, &frames, &mean) == CUTONE_OK && floats[0] == 20 && floats[1] == 135);
}

static void settings_of_other_releases(void) {
    /* On the heap, where a read past its end is found. */
    size_t *older = calloc(2, sizeof *older);
    *older = 2 * sizeof *older;
    unsigned char by_default[sizeof found];
    memset(found, 7, sizeof found);
    OK(cutone_clahe(cpu, &src, NULL, &out, NULL));
    memcpy(by_default, found, sizeof found);
    memset(found, 7, sizeof found);
    OK(cutone_clahe(cpu, &src, NULL, &out, (void *)older));
    CHECK(memcmp(found, by_default, sizeof found) == 0);
    *older = sizeof older;
    REFUSED(cutone_clahe(cpu, &src, NULL, &out, (void *)older), CUTONE_INVALID_ARGUMENT, "sizeof");
    free(older);
    struct {
        cutone_equalize_settings known;
        size_t unknown;
    } newer;
    memset(&newer, 0, sizeof newer);
    newer.known.size = sizeof newer;
    OK(cutone_equalize(cpu, &src, NULL, &out, &newer.known));
    newer.unknown = 1;
    REFUSED(cutone_equalize(cpu, &src, NULL, &out, &newer.known), CUTONE_INVALID_ARGUMENT, "lacks");
    newer.known.size = 0;
    REFUSED(cutone_equalize(cpu, &src, NULL, &out, &newer.known), CUTONE_INVALID_ARGUMENT, "sizeof");
}

static void refuse_source(cutone_stream *stream, cutone_array bad, cutone_status status, const char *phrase) {
    REFUSED(cutone_clahe(stream, &bad, NULL, &out, NULL), status, phrase);
}

static void refusals(cutone_stream *stream) {
    const cutone_status invalid = CUTONE_INVALID_ARGUMENT;
    memset(found, 7, sizeof found);
    REFUSED(cutone_copy(NULL, &src, NULL, &out), invalid, "`stream` is a null");
    REFUSED(cutone_copy(stream, NULL, NULL, &out), invalid, "`src` is a null");
    REFUSED(cutone_fill(stream, NULL, NULL, NUMBERS(1)), invalid, "`dst` is a null");
    REFUSED(cutone_look_up(stream, &src, &out, NULL), invalid, "`table` is a null");
    REFUSED(cutone_stream_cpu(NULL), invalid, "null");
    REFUSED(cutone_add(stream, &src, NULL, &out, ((cutone_operand){NULL, {NULL, 1}})), invalid, "`other` is a null");
    REFUSED(cutone_convert_color(stream, &src, &out, 77, CUTONE_GRAY), invalid, "`from` is 77");
    refuse_source(stream, four(NULL, CUTONE_U8, 1, 1), invalid, "null pointer");
    refuse_source(stream, cutone_image(pixels, CUTONE_HOST, CUTONE_U8, 0, 2, 1, 2), invalid, "empty");
    refuse_source(stream, cutone_image(pixels, CUTONE_HOST, CUTONE_U8, 2, 2, 1, 1), invalid, "pitch");
    refuse_source(stream, cutone_image(pixels, CUTONE_HOST, CUTONE_U8, 2, 2, 1, SIZE_MAX), invalid, "limit");
    refuse_source(stream, cutone_image(pixels, CUTONE_GPU, CUTONE_U8, 2, 2, 1, 2), invalid, "GPU");
    refuse_source(stream, four(pixels, 99, 1, 1), invalid, "`type` is 99");
    refuse_source(stream, four(pixels, CUTONE_I8, 1, 1), CUTONE_WRONG_TYPE, "i8");
    refuse_source(stream, four(found + 1, CUTONE_U8, 1, 1), invalid, "overlap");
    refuse_source(stream, (cutone_array){pixels, CUTONE_HOST, CUTONE_U8, 9, {0}, {0}, NULL}, invalid, "9 axes");
    refuse_source(stream, (cutone_array){pixels, CUTONE_HOST, CUTONE_U8, 2, {2, 2}, {2, 1}, "CHW"}, invalid, "CHW");
    for (size_t at = 0; at < sizeof found; ++at) CHECK(found[at] == 7);
}

enum { WIDTH = 1001, HEIGHT = 777, THREADS = 4 };

/* Each call reads what the one before it has written. */
static void in_turn(cutone_stream *stream, const cutone_array *a, const cutone_array *b) {
    const cutone_clahe_settings clahe = {.size = sizeof clahe, .clip_limit = 2, .color = CUTONE_LAB_OF_BGR};
    const cutone_step steps[] = {CUTONE_STEP_HUE, CUTONE_STEP_CONTRAST};
    const cutone_adjust_settings chain = {.size = sizeof chain, .steps = steps, .step_count = 2, .amounts = SCALAR(0.1, 0.8)};
    OK(cutone_clahe(stream, a, NULL, b, &clahe));
    OK(cutone_adjust(stream, b, NULL, b, &chain));
    OK(cutone_divide(stream, b, b, (cutone_operand){a, {NULL, 0}}, 100, false));
    OK(cutone_equalize(stream, b, NULL, a, NULL));
}

static void *on_a_busy_stream(void *ballast) {
    size_t pitch, ordinal = 9;
    CHECK(cutone_cuda_ordinal(ballast, &ordinal) == CUTONE_OK && ordinal == 0);
    gpu_start();
    void *own = gpu_stream();
    cutone_stream *stream;
    OK(cutone_stream_cuda(0, own, &stream));
    char *a = gpu_rows(3 * WIDTH, 3 * HEIGHT, &pitch);
    const size_t bytes = pitch * HEIGHT;
    char *b = a + bytes, *waiting = b + bytes, *host = malloc(3 * bytes), *result = host + 2 * bytes;
    cutone_array images[4];
    for (size_t at = 0; at < 4; ++at) {
        char *data = (at < 2 ? a : host) + at % 2 * bytes;
        images[at] = cutone_image(data, at < 2 ? CUTONE_GPU : CUTONE_HOST, CUTONE_U8, WIDTH, HEIGHT, 3, pitch);
    }
    for (size_t round = 1; round <= 5; ++round) {
        for (size_t at = 0; at < bytes; ++at) host[at] = (char)(40 + (at * round / 7 + at / pitch) % 83);
        gpu_copy(waiting, host, bytes, own);
        gpu_hold_back(own, ballast);
        gpu_copy(a, waiting, bytes, own);
        in_turn(stream, &images[0], &images[1]);
        gpu_copy(result, a, bytes, own);
        gpu_wait(own);
        in_turn(cpu, &images[2], &images[3]);
        CHECK(memcmp(host, result, bytes) == 0);
    }
    cutone_stream_destroy(stream);
    gpu_free(a);
    free(host);
    return NULL;
}

static void behind_a_download(char *ballast) {
    enum { SIDE = 64, PITCH = 80 };
    void *own = gpu_stream();
    cutone_stream *stream;
    OK(cutone_stream_cuda(0, own, &stream));
    char *pinned = gpu_pinned(SIDE * PITCH);
    signed char copied[SIDE * SIDE];
    const cutone_array from = cutone_image(pinned, CUTONE_HOST, CUTONE_U8, SIDE, SIDE, 1, PITCH);
    const cutone_array to = cutone_image(copied, CUTONE_HOST, CUTONE_U8, SIDE, SIDE, 1, SIDE);
    /* A first call waits by chance, to load its kernel. */
    for (int round = 0; round < 3; ++round) {
        memset(pinned, 0, SIDE * PITCH);
        gpu_hold_back(own, ballast);
        gpu_copy(pinned, ballast, SIDE * PITCH, own);
        OK(cutone_bitwise_not(stream, &from, NULL, &to));
        for (size_t at = 0; at < sizeof copied; ++at) CHECK(copied[at] == ~1);
    }
    cutone_stream_destroy(stream);
}

static void on_a_gpu(void) {
    CHECK(cutone_cuda_count() > 0);
    gpu_start();
    size_t pitch;
    char *ballast = gpu_rows(1 << 15, BALLAST_BYTES >> 15, &pitch);
    pthread_t threads[THREADS];
    for (int at = 0; at < THREADS; ++at) CHECK(pthread_create(&threads[at], NULL, on_a_busy_stream, ballast) == 0);
    for (int at = 0; at < THREADS; ++at) CHECK(pthread_join(threads[at], NULL) == 0);
    behind_a_download(ballast);

    cutone_stream_destroy(cpu);
    OK(cutone_stream_cuda(0, NULL, &cpu));
    refusals(cpu);
    REFUSED(cutone_cuda_ordinal(pixels, &pitch), CUTONE_INVALID_ARGUMENT, "not memory of any GPU");
    /* The same checks, with the host's arrays carried over. */
    per_pixel();
    tones();
    measures();
}

int main(int count, char **arguments) {
    src = four(pixels, CUTONE_U8, 1, 1);
    mask = four(selected, CUTONE_U8, 1, 1);
    out = four(found, CUTONE_U8, 1, 1);
    OK(cutone_stream_cpu(&cpu));
    per_pixel();
    tones();
    measures();
    settings_of_other_releases();
    refusals(cpu);
    cutone_stream *missing = cpu;
    CHECK(cutone_stream_cuda(99, NULL, &missing) == CUTONE_DEVICE_ERROR && missing == NULL);
    if (count > 1 && strcmp(arguments[1], "gpu") == 0) on_a_gpu();
    OK(cutone_synchronize(cpu));
    OK(cutone_trim(cpu));
    cutone_stream_destroy(cpu);
    cutone_stream_destroy(NULL);
    puts("passed");
    return 0;
}
