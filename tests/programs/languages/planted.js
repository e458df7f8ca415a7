// Usage: node planted.js UNITS. Only `planted` grows with UNITS.
function planted(rounds) {
  let sum = 1;
  for (let step = 0; step < rounds; step++) sum = Math.imul(sum ^ (sum >>> 13), step | 1);
  return sum;
}

function caller(units) {
  return planted(units * 5000000) ^ 1;
}

console.log(caller(Number(process.argv[2])));
// Node leaves its map behind, so the test has to know which to remove.
require("fs").appendFileSync("pids", `${process.pid}\n`);
