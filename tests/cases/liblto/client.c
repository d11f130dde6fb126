/* A libLTO client. Its arguments are a list of steps, each of which is about one call. */
#include "ingot-lto.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static lto_code_gen_t regular;
static thinlto_code_gen_t thin;

static void check(bool failed) {
  if (failed) {
    fprintf(stderr, "failed: %s\n", lto_get_error_message());
    exit(1);
  }
}

static char *load(const char *path, size_t *size) {
  struct stat status;
  int fd = open(path, O_RDONLY);
  check(fd < 0 || fstat(fd, &status));
  char *bytes = calloc(status.st_size + 1, 1);
  check(read(fd, bytes, status.st_size) != status.st_size || close(fd));
  *size = status.st_size;
  return bytes;
}

static void save(const char *path, const void *bytes, size_t size) {
  check(!bytes);
  FILE *file = fopen(path, "w");
  check(!file || fwrite(bytes, 1, size, file) != size || fclose(file));
}

static int split(char *text, const char **words) {
  int count = 0;
  for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
    words[count++] = word;
  return count;
}

static int by_text(const void *one, const void *other) { return strcmp(one, other); }

/* The order of undefined symbols is not specified, so those are sorted. */
static void list_symbols(lto_module_t module) {
  check(!module);
  unsigned count = lto_module_get_num_symbols(module), defined = 0;
  char(*lines)[256] = calloc(count + 1, sizeof *lines);
  for (unsigned i = 0; i < count; i++) {
    unsigned attributes = lto_module_get_symbol_attribute(module, i);
    defined += (attributes & LTO_SYMBOL_DEFINITION_MASK) < LTO_SYMBOL_DEFINITION_UNDEFINED;
    snprintf(lines[i], sizeof *lines, "%s %04x", lto_module_get_symbol_name(module, i), attributes);
  }
  qsort(lines + defined, count - defined, sizeof *lines, by_text);
  for (unsigned i = 0; i < count; i++)
    puts(lines[i]);
  lto_module_dispose(module);
}

static void recognise(const char *path) {
  size_t size;
  const char *bytes = load(path, &size);
  printf("%s: bitcode %d%d, x86 %d%d\n", path, lto_module_is_object_file(path),
         lto_module_is_object_file_in_memory(bytes, size),
         lto_module_is_object_file_for_target(path, "x86_64"),
         lto_module_is_object_file_in_memory_for_target(bytes, size, "x86_64"));
}

static void describe(const char *path) {
  size_t size, length;
  const char *bytes = load(path, &size);
  lto_module_t module = lto_module_create_from_memory(bytes, size);
  check(!module);
  recognise(path);
  printf("%s, thin %d, constructors %d, category %d\n", lto_module_get_target_triple(module),
         lto_module_is_thinlto(module), lto_module_has_ctor_dtor(module),
         lto_module_has_objc_category(bytes, size));
  printf("options:%s\n", lto_module_get_linkeropts(module));
  unsigned type, subtype;
  if (!lto_module_get_macho_cputype(module, &type, &subtype))
    printf("cpu %x %x\n", type, subtype);
  for (unsigned i = 0; i < lto_module_get_num_asm_undef_symbols(module); i++)
    printf("asm needs %s\n", lto_module_get_asm_undef_symbol_name(module, i));
  list_symbols(module);

  lto_input_t input = lto_input_create(bytes, size, path);
  check(!input);
  for (unsigned i = 0; i < lto_input_get_num_dependent_libraries(input); i++) {
    const char *name = lto_input_get_dependent_library(input, i, &length);
    printf("library %.*s\n", (int)length, name);
  }
  lto_input_dispose(input);
}

/* Lists the file's symbols once through each constructor. PATH.twice holds the file twice. */
static void open_every_way(const char *path) {
  size_t size;
  const char *bytes = load(path, &size);
  char twice[4096];
  snprintf(twice, sizeof twice, "%s.twice", path);
  lto_code_gen_t generator = lto_codegen_create_in_local_context();
  list_symbols(lto_module_create(path));
  list_symbols(lto_module_create_from_fd(open(path, O_RDONLY), path, size));
  list_symbols(
      lto_module_create_from_fd_at_offset(open(twice, O_RDONLY), twice, 2 * size, size, size));
  list_symbols(lto_module_create_from_memory_with_path(bytes, size, path));
  list_symbols(lto_module_create_in_local_context(bytes, size, path));
  list_symbols(lto_module_create_in_codegen_context(bytes, size, path, generator));
  lto_codegen_dispose(generator);
}

static void list_runtime_symbols(void) {
  size_t count;
  lto_initialize_disassembler();
  lto_codegen_dispose(lto_codegen_create());
  const char *const *names = lto_runtime_lib_symbols_list(&count);
  printf("API %u\n", lto_api_version());
  for (size_t i = 0; i < count; i++)
    puts(names[i]);
}

static void report(lto_codegen_diagnostic_severity_t severity, const char *message, void *name) {
  printf("%s %d: %s\n", (const char *)name, severity, message);
}

static lto_module_t open_module(const char *path) {
  lto_module_t module = lto_module_create(path);
  check(!module);
  return module;
}

/* A step with no argument leaves the word for the next step. */
#define STEP(name) if (!strcmp(step, name))
#define ARGUMENT (*++*word)

static void regular_step(const char *step, char ***word) {
  static const char *triple;
  const char *words[64], *path;
  const void *object;
  size_t size = 0;
  if (!regular)
    regular = lto_codegen_create();
  STEP("add") {
    lto_module_t module = open_module(ARGUMENT);
    if (triple)
      lto_module_set_target_triple(module, triple);
    check(lto_codegen_add_module(regular, module));
    lto_module_dispose(module);
  }
  else STEP("set") lto_codegen_set_module(regular, open_module(ARGUMENT));
  else STEP("triple") triple = ARGUMENT;
  else STEP("preserve") lto_codegen_add_must_preserve_symbol(regular, ARGUMENT);
  else STEP("preserve-all") lto_codegen_set_should_internalize(regular, false);
  else STEP("use-lists") lto_codegen_set_should_embed_uselists(regular, true);
  else STEP("pic") check(lto_codegen_set_pic_model(regular, atoi(ARGUMENT)));
  else STEP("cpu") lto_codegen_set_cpu(regular, ARGUMENT);
  else STEP("handler") lto_codegen_set_diagnostic_handler(regular, report, "handler");
  else STEP("store") lto_codegen_debug_options(regular, ARGUMENT);
  else STEP("store-array") lto_codegen_debug_options_array(regular, words, split(ARGUMENT, words));
  else STEP("write") check(lto_codegen_write_merged_modules(regular, ARGUMENT));
  else STEP("optimize") check(lto_codegen_optimize(regular));
  else STEP("compile") object = lto_codegen_compile(regular, &size), save(ARGUMENT, object, size);
  else STEP("generate") {
    object = lto_codegen_compile_optimized(regular, &size);
    save(ARGUMENT, object, size);
  }
  else STEP("compile-to-file") {
    check(lto_codegen_compile_to_file(regular, &path));
    object = load(path, &size);
    save(ARGUMENT, object, size);
    unlink(path);
  }
  else STEP("dispose") lto_codegen_dispose(regular), regular = NULL;
  else abort();
}

/* Buffers become the files STEM0.o, STEM1.o and so on. Files are listed. */
static void process(const char *stem) {
  thinlto_codegen_process(thin);
  unsigned buffers = thinlto_module_get_num_objects(thin);
  unsigned files = thinlto_module_get_num_object_files(thin);
  check(buffers + files == 0);
  for (unsigned i = 0; i < buffers; i++) {
    char path[4096];
    snprintf(path, sizeof path, "%s%u.o", stem, i);
    LTOObjectBuffer object = thinlto_module_get_object(thin, i);
    save(path, object.Buffer, object.Size);
  }
  for (unsigned i = 0; i < files; i++)
    puts(thinlto_module_get_object_file(thin, i));
}

static void thin_step(const char *step, char ***word) {
  const char *text;
  size_t size;
  if (!thin)
    thin = thinlto_create_codegen();
  STEP("add") {
    text = load(ARGUMENT, &size);
    thinlto_codegen_add_module(thin, **word, text, size);
  }
  else STEP("preserve") {
    text = ARGUMENT;
    thinlto_codegen_add_must_preserve_symbol(thin, text, strlen(text));
  }
  else STEP("cross") {
    text = ARGUMENT;
    thinlto_codegen_add_cross_referenced_symbol(thin, text, strlen(text));
  }
  else STEP("pic") check(thinlto_codegen_set_pic_model(thin, atoi(ARGUMENT)));
  else STEP("cpu") thinlto_codegen_set_cpu(thin, ARGUMENT);
  else STEP("temps") thinlto_codegen_set_savetemps_dir(thin, ARGUMENT);
  else STEP("folder") thinlto_set_generated_objects_dir(thin, ARGUMENT);
  else STEP("no-codegen") thinlto_codegen_disable_codegen(thin, true);
  else STEP("only-codegen") thinlto_codegen_set_codegen_only(thin, true);
  else STEP("cache") thinlto_codegen_set_cache_dir(thin, ARGUMENT);
  else STEP("interval") thinlto_codegen_set_cache_pruning_interval(thin, atoi(ARGUMENT));
  else STEP("expiry") thinlto_codegen_set_cache_entry_expiration(thin, atoi(ARGUMENT));
  else STEP("files") thinlto_codegen_set_cache_size_files(thin, atoi(ARGUMENT));
  else STEP("bytes") thinlto_codegen_set_cache_size_bytes(thin, atoi(ARGUMENT));
  else STEP("megabytes") thinlto_codegen_set_cache_size_megabytes(thin, atoi(ARGUMENT));
  else STEP("process") process(ARGUMENT);
  else STEP("dispose") thinlto_codegen_dispose(thin), thin = NULL;
  else abort();
}

static void take_step(const char *step, char ***word) {
  const char *words[64];
  STEP("version") puts(lto_get_version());
  else STEP("error") puts(lto_get_error_message());
  else STEP("runtime") list_runtime_symbols();
  else STEP("recognise") recognise(ARGUMENT);
  else STEP("describe") describe(ARGUMENT);
  else STEP("open") open_every_way(ARGUMENT);
  else STEP("early") lto_set_debug_options(words, split(ARGUMENT, words));
  else STEP("thin-options") thinlto_debug_options(words, split(ARGUMENT, words));
  else if (!strncmp(step, "thin-", 5)) thin_step(step + 5, word);
  else regular_step(step, word);
}

int main(int argc, char **argv) {
  for (char **word = argv + 1; word < argv + argc; word++)
    take_step(*word, &word);
  if (regular)
    lto_codegen_dispose(regular);
  if (thin)
    thinlto_codegen_dispose(thin);
}
