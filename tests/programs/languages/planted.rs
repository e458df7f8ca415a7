// Usage: planted UNITS. Only `planted` grows with UNITS.
#[inline(never)]
fn planted(rounds: u64) -> u64 {
    (0..rounds).fold(1, |sum, step| (sum ^ sum >> 29).wrapping_mul(step | 1))
}

#[inline(never)]
fn caller(units: u64) -> u64 {
    planted(units * 5_000_000) ^ 1
}

fn main() {
    let units = std::env::args().nth(1).unwrap().parse().unwrap();
    println!("{}", caller(units));
}
