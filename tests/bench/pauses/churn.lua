-- A world of 200,000 records. Each slice makes twenty that die at once, and replaces some of the world's.
local LIVE, SLICES, PAUSE = 200000, 500000, 0.00005
local replaced, made = tonumber(arg[1]), 0

local function thing(n) return {id = n, x = n % 320, y = n % 180, hp = 3, target = false} end

local world, recent, pauses = {}, {}, {}
for n = 1, LIVE do world[n] = thing(n) end
local began = os.clock()
local before = began
for slice = 0, SLICES - 1 do
  for i = 1, 20 do recent[i] = thing(i) end
  for _ = 1, replaced do
    world[made % LIVE * 7919 % LIVE + 1] = thing(slice)
    made = made + 1
  end
  local now = os.clock()
  if now - before > PAUSE then pauses[#pauses + 1] = now - before end
  before = now
end

table.sort(pauses)
local function percentile(share) return (pauses[math.ceil(#pauses * share)] or 0) * 1000 end
print(string.format("%d %.3f %.3f %.3f %.0f", #pauses, percentile(0.5), percentile(0.99), percentile(1), (before - began) * 1000))
