// Runs a script in Luau's interpreter and then as native code, and reports a syntax error.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "lua.h"
#include "luacode.h"
#include "luacodegen.h"
#include "lualib.h"

static const char script[] = R"luau(
  local function fib(n: number): number return if n < 2 then n else fib(n - 1) + fib(n - 2) end
  local primes, composite = {}, {}
  for n = 2, 100000 do
    if not composite[n] then
      table.insert(primes, n)
      for multiple = n * n, 100000, n do composite[multiple] = true end
    end
  end
  table.sort(primes, function(a, b) return a > b end)
  local squares, sum = coroutine.wrap(function() for n = 1, 100 do coroutine.yield(n * n) end end), 0
  for _ = 1, 100 do sum += squares() end
  local bytes = buffer.create(8)
  buffer.writeu32(bytes, 0, bit32.bxor(0xff00, 0x0ff0))
  local _, caught = pcall(error, {code = 7})
  local words = string.gsub("link time", "(%w+) (%w+)", "%2-%1")
  print(`{fib(25)} {#primes} {primes[1]} {sum} {buffer.readu16(bytes, 0)} {caught.code} {words}`)
)luau";

static void run(const char *source, bool native) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  lua_CompileOptions options = {};
  options.optimizationLevel = 2;
  size_t size = 0;
  char *bytecode = luau_compile(source, strlen(source), &options, &size);
  int status = luau_load(state, "=script", bytecode, size, 0);
  free(bytecode);
  if (status == 0 && native && luau_codegen_supported()) {
    luau_codegen_create(state);
    luau_codegen_compile(state, -1);
  }
  if (status != 0 || lua_pcall(state, 0, 0, 0) != 0)
    puts(lua_tostring(state, -1));
  lua_close(state);
}

int main() {
  run(script, false);
  run(script, true);
  run("local = 1", false);
}
