/* Evaluates the arithmetic on each line of its input, and then prints statistics of the results. */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CODE = 256, MAX_RESULTS = 4096, BUCKETS = 8, VARIABLES = 26 };
enum op { PUSH, LOAD, STORE, ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, NEGATE, LESS, EQUAL };

struct instruction {
    enum op op;
    long argument;
};

struct parser {
    const char *at;
    struct instruction code[MAX_CODE];
    int length, depth, failed;
};

static void comparison(struct parser *p);

static void emit(struct parser *p, enum op op, long argument)
{
    if (p->length == MAX_CODE)
        p->failed = 1;
    else
        p->code[p->length++] = (struct instruction){op, argument};
}

static int peek(struct parser *p)
{
    while (isspace((unsigned char)*p->at))
        p->at++;
    return (unsigned char)*p->at;
}

static int accept(struct parser *p, int wanted)
{
    if (peek(p) != wanted)
        return 0;
    p->at++;
    return 1;
}

static void atom(struct parser *p)
{
    int next = peek(p);
    if (++p->depth > MAX_CODE) {
        p->failed = 1;
    } else if (isdigit(next)) {
        char *end;
        emit(p, PUSH, strtol(p->at, &end, 10));
        p->at = end;
    } else if (next >= 'a' && next <= 'z') {
        p->at++;
        if (accept(p, ':')) {
            comparison(p);
            emit(p, STORE, next - 'a');
        } else {
            emit(p, LOAD, next - 'a');
        }
    } else if (accept(p, '-')) {
        atom(p);
        emit(p, NEGATE, 0);
    } else if (accept(p, '(')) {
        comparison(p);
        p->failed |= !accept(p, ')');
    } else {
        p->failed = 1;
    }
    p->depth--;
}

static void product(struct parser *p)
{
    atom(p);
    for (int next; (next = peek(p)) == '*' || next == '/' || next == '%';) {
        p->at++;
        atom(p);
        emit(p, next == '*' ? MULTIPLY : next == '/' ? DIVIDE : REMAINDER, 0);
    }
}

static void sum(struct parser *p)
{
    product(p);
    for (int next; (next = peek(p)) == '+' || next == '-';) {
        p->at++;
        product(p);
        emit(p, next == '+' ? ADD : SUBTRACT, 0);
    }
}

static void comparison(struct parser *p)
{
    sum(p);
    int next = peek(p);
    if (next == '<' || next == '=') {
        p->at++;
        sum(p);
        emit(p, next == '<' ? LESS : EQUAL, 0);
    }
}

/* Returns 0 on overflow or division by zero. */
static int execute(const struct parser *p, long *variables, long *result)
{
    long stack[MAX_CODE + 1] = {0}, *top = stack;
    for (const struct instruction *i = p->code; i < p->code + p->length; i++) {
        int bad = 0;
        switch (i->op) {
        case PUSH: *++top = i->argument; break;
        case LOAD: *++top = variables[i->argument]; break;
        case STORE: variables[i->argument] = *top; break;
        case NEGATE: bad = __builtin_sub_overflow(0, *top, top); break;
        case ADD: top--; bad = __builtin_add_overflow(top[0], top[1], top); break;
        case SUBTRACT: top--; bad = __builtin_sub_overflow(top[0], top[1], top); break;
        case MULTIPLY: top--; bad = __builtin_mul_overflow(top[0], top[1], top); break;
        case DIVIDE: top--; if (!(bad = top[1] <= 0)) top[0] /= top[1]; break;
        case REMAINDER: top--; if (!(bad = top[1] <= 0)) top[0] %= top[1]; break;
        case LESS: top--; top[0] = top[0] < top[1]; break;
        case EQUAL: top--; top[0] = top[0] == top[1]; break;
        }
        if (bad)
            return 0;
    }
    *result = *top;
    return 1;
}

static void sift_down(long *heap, int root, int size)
{
    for (int child; (child = 2 * root + 1) < size; root = child) {
        if (child + 1 < size && heap[child] < heap[child + 1])
            child++;
        if (heap[root] >= heap[child])
            break;
        long held = heap[root];
        heap[root] = heap[child];
        heap[child] = held;
    }
}

static void heap_sort(long *values, int count)
{
    for (int root = count / 2 - 1; root >= 0; root--)
        sift_down(values, root, count);
    for (int end = count - 1; end > 0; end--) {
        long largest = values[0];
        values[0] = values[end];
        values[end] = largest;
        sift_down(values, 0, end);
    }
}

static void describe(long *values, int count)
{
    heap_sort(values, count);
    double total = 0, low = values[0], width = (values[count - 1] - low + 1) / BUCKETS;
    int histogram[BUCKETS] = {0};
    for (int i = 0; i < count; i++) {
        int bucket = width > 0 ? (values[i] - low) / width : 0;
        total += values[i];
        histogram[bucket < BUCKETS ? bucket : BUCKETS - 1]++;
    }
    printf("mean %g, median %ld\n", total / count, values[count / 2]);
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        printf("%12g ", low + bucket * width);
        for (int mark = 0; mark < histogram[bucket] * 60 / count; mark++)
            putchar('#');
        putchar('\n');
    }
}

int main(void)
{
    static long results[MAX_RESULTS], variables[VARIABLES];
    char line[1024];
    int count = 0;
    while (count < MAX_RESULTS && fgets(line, sizeof line, stdin)) {
        struct parser p = {.at = line};
        line[strcspn(line, "#\n")] = '\0';
        if (!peek(&p))
            continue;
        comparison(&p);
        if (p.failed || peek(&p) || !execute(&p, variables, &results[count]))
            fprintf(stderr, "cannot evaluate: %s\n", line);
        else
            printf("%ld\n", results[count++]);
    }
    if (count)
        describe(results, count);
    return 0;
}
