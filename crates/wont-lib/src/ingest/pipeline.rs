//! Producing in parallel and consuming in order, in bounded memory.

use std::sync::Mutex;
use std::sync::mpsc::sync_channel;

use anyhow::Result;

const MOST_THREADS: usize = 6;
const INPUTS_AHEAD: usize = 12;
const PARTS_AHEAD: usize = 2;

/// `produce` sends any number of parts for an input, and should stop when sending returns false.
pub fn in_order<Input: Sync, Part: Send>(
    inputs: &[Input],
    produce: impl Fn(&Input, &dyn Fn(Part) -> bool) + Sync,
    consume: impl FnMut(Part) -> Result<()>,
) -> Result<()> {
    if inputs.is_empty() {
        return Ok(());
    }
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS)
        .min(inputs.len());
    let unclaimed = Mutex::new(inputs.iter());
    std::thread::scope(|scope| {
        let (announce, announced) = sync_channel(INPUTS_AHEAD);
        for announce in std::iter::repeat_n(announce, threads) {
            let (unclaimed, produce) = (&unclaimed, &produce);
            // Announcing under the lock is what keeps the order.
            let claim = move || {
                let mut unclaimed = unclaimed.lock().ok()?;
                let (input, (sender, receiver)) = (unclaimed.next()?, sync_channel(PARTS_AHEAD));
                announce.send(receiver).ok().map(|()| (input, sender))
            };
            scope.spawn(move || {
                while let Some((input, sender)) = claim() {
                    produce(input, &|part| sender.send(part).is_ok());
                }
            });
        }
        announced.into_iter().flatten().try_for_each(consume)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_come_in_order_and_an_error_ends_all_threads() {
        let inputs: Vec<u32> = (0..200).collect();
        let produce =
            |input: &u32, send: &dyn Fn(u32) -> bool| _ = (0..5).all(|part| send(input * 5 + part));
        let mut seen = Vec::new();
        let outcome = in_order(&inputs, produce, |part| {
            anyhow::ensure!(part < 700, "enough");
            seen.push(part);
            Ok(())
        });
        assert!(outcome.is_err());
        assert_eq!(seen, (0..700).collect::<Vec<_>>());
    }
}
