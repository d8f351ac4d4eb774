//! Running jobs on all cores.

use std::sync::OnceLock;

use rayon::prelude::*;

/// The results in the order of the items, or the first error. After an error no job starts.
pub(crate) fn try_map<T: Sync, U: Send + Sync, E: Send + Sync>(
    items: &[T],
    job: impl Fn(&T) -> Result<U, E> + Sync,
) -> Result<Vec<U>, E> {
    let results = Vec::from_iter(items.iter().map(|_| OnceLock::new()));
    run(items.len(), &|index| results[index].get_or_init(|| job(&items[index])).is_ok());
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

/// The results in the order of the items.
pub(crate) fn map<T: Sync, U: Send + Sync>(items: &[T], job: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let Ok(results) = try_map(items, |item| Ok::<_, std::convert::Infallible>(job(item)));
    results
}

/// It is not generic, so that rayon's machinery is compiled once.
fn run(count: usize, job: &(dyn Fn(usize) -> bool + Sync)) {
    (0..count).into_par_iter().all(job);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_and_an_error_is_never_lost() {
        let items = Vec::from_iter(0..1000);
        assert_eq!(map(&items, |&item| item), items);
        assert_eq!(try_map(&items, |&item| if item == 700 { Err(item) } else { Ok(()) }), Err(700));
    }
}
