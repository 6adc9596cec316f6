//! Pairs each of some expectations with an item of its own.

/// Whether every expectation can have an item that fits it and that no other has.
///
/// Giving each its first fit is not enough: a loose one could take a strict one's only item.
pub fn each_has_own<E, I>(expectations: &[E], items: &[I], fits: impl Fn(&E, &I) -> bool) -> bool {
    let mut pairing = Pairing {
        items,
        fits,
        taken_by: vec![None; items.len()],
    };
    expectations
        .iter()
        .all(|expectation| pairing.pair(expectation, &mut vec![false; items.len()]))
}

struct Pairing<'a, E, I, F> {
    items: &'a [I],
    fits: F,
    /// For each item, the expectation that has it so far.
    taken_by: Vec<Option<&'a E>>,
}

impl<'a, E, I, F: Fn(&E, &I) -> bool> Pairing<'a, E, I, F> {
    /// Takes a free item, or one whose holder can move on to another.
    fn pair(&mut self, expectation: &'a E, is_tried: &mut [bool]) -> bool {
        for (index, item) in self.items.iter().enumerate() {
            if is_tried[index] || !(self.fits)(expectation, item) {
                continue;
            }
            is_tried[index] = true;
            if self.taken_by[index].is_none_or(|holder| self.pair(holder, is_tried)) {
                self.taken_by[index] = Some(expectation);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_expectation_makes_way_for_a_strict_one() {
        let is_at_least = |least: &u8, item: &u8| item >= least;
        assert!(each_has_own(&[1, 5], &[5, 1], is_at_least));
        assert!(!each_has_own(&[5, 5], &[5, 1], is_at_least));
    }
}
