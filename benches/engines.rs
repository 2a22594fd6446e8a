//! Samples the shorter races with criterion, to tell a small change from noise.

#[expect(dead_code, reason = "only the table runs searches side by side")]
mod races;

use criterion::{Criterion, criterion_group, criterion_main};

fn short_races(criterion: &mut Criterion) {
    for race in races::all(false).into_iter().filter(|race| !race.is_long) {
        let input = std::cell::LazyCell::new(&race.input);
        let mut group = criterion.benchmark_group(&race.name);
        for runner in &race.runners {
            group
                .sample_size(20)
                .bench_function(&runner.name, |bencher| bencher.iter((runner.ready)(*input)));
        }
    }
}

criterion_group!(benches, short_races);
criterion_main!(benches);
