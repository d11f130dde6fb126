/* Runs a script over calls, tables, strings, closures, coroutines and the compiler. */
#include "lauxlib.h"
#include "lualib.h"
#include <stdio.h>

static const char script[] =
    "local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end\n"
    "print('calls', fib(27))\n"
    "local numbers, seed = {}, 1\n"
    "for i = 1, 60000 do\n"
    "  seed = (seed * 1103515245 + 12345) % 2147483648\n"
    "  numbers[i] = seed\n"
    "end\n"
    "table.sort(numbers, function(a, b) return a > b end)\n"
    "print('sort', numbers[1], numbers[30000])\n"
    "local words, counts, distinct = {}, {}, 0\n"
    "for i, n in ipairs(numbers) do words[i] = ('w%x'):format(n % 5003) end\n"
    "local text = table.concat(words, ' ')\n"
    "for word in text:gmatch('%w+') do counts[word] = (counts[word] or 0) + 1 end\n"
    "for _ in pairs(counts) do distinct = distinct + 1 end\n"
    "print('strings', distinct, #text:upper():gsub('%d+', '#'))\n"
    "local function tree(d) return d == 0 and {} or {tree(d - 1), tree(d - 1)} end\n"
    "local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end\n"
    "local nodes = 0\n"
    "for _ = 1, 40 do nodes = nodes + size(tree(11)) end\n"
    "print('garbage', nodes)\n"
    "local Vector = {}\n"
    "Vector.__add = function(a, b) return setmetatable({x = a.x + b.x}, Vector) end\n"
    "local sum = setmetatable({x = 0}, Vector)\n"
    "for root in coroutine.wrap(function()\n"
    "  for i = 1, 80000 do coroutine.yield(math.sqrt(i)) end\n"
    "end) do sum = sum + {x = root} end\n"
    "print('coroutines', math.floor(sum.x))\n"
    "local total = 0\n"
    "for i = 1, 5000 do\n"
    "  local chunk = load('local s = 0 for k = 1, 9 do s = s + k * ' .. i .. ' end return s')\n"
    "  total = total + load(string.dump(chunk))() + (pcall(error, i) and 0 or 1)\n"
    "end\n"
    "print('compiler', total)\n";

int main(void) {
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  int failed = luaL_dostring(state, script);
  if (failed)
    fprintf(stderr, "%s\n", lua_tostring(state, -1));
  lua_close(state);
  return failed;
}
