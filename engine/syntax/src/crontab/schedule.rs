//! When a cron job runs.

use std::ops::RangeInclusive;

const MONTHS: &[&str] = &[
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// The numbers that each field takes, and the names of the first of them.
const FIELDS: [(RangeInclusive<usize>, &[&str]); 5] = [
    (0..=59, &[]),
    (0..=23, &[]),
    (1..=31, &[]),
    (1..=12, MONTHS),
    (0..=7, WEEKDAYS),
];
const SUNDAY_AS_SEVEN: u64 = 1 << 7;

#[derive(Debug, PartialEq)]
enum Schedule {
    AtBoot,
    Times {
        /// For each field, a bit for each number.
        fields: [u64; 5],
        /// With two day fields that do not start with `*`, it is enough that one of them fits.
        is_either_day: bool,
    },
}

pub fn is_valid(schedule: &str) -> bool {
    parse(schedule).is_some()
}

/// Whether two schedules run at the same times, as `@weekly` and `00 0 * * 7` do.
pub fn is_same(left: &str, right: &str) -> bool {
    match (parse(left), parse(right)) {
        (Some(left), Some(right)) => left == right,
        // Other daemons have forms of their own.
        _ => left.split_whitespace().eq(right.split_whitespace()),
    }
}

fn parse(schedule: &str) -> Option<Schedule> {
    let written = match schedule.trim() {
        "@reboot" => return Some(Schedule::AtBoot),
        "@hourly" => "0 * * * *",
        "@daily" | "@midnight" => "0 0 * * *",
        "@weekly" => "0 0 * * 0",
        "@monthly" => "0 0 1 * *",
        "@yearly" | "@annually" => "0 0 1 1 *",
        other => other,
    };
    let written: [&str; 5] = Vec::from_iter(written.split_whitespace()).try_into().ok()?;
    let mut fields = [0; 5];
    for (index, (numbers, names)) in FIELDS.iter().enumerate() {
        for item in written[index].split(',') {
            fields[index] |= bits_of(item, numbers, names)?;
        }
    }
    let [.., weekdays] = &mut fields;
    if *weekdays & SUNDAY_AS_SEVEN != 0 {
        *weekdays = (*weekdays & !SUNDAY_AS_SEVEN) | 1;
    }
    let [_, _, day, _, weekday] = written;
    Some(Schedule::Times {
        fields,
        is_either_day: !day.starts_with('*') && !weekday.starts_with('*'),
    })
}

/// Reads `5`, `mon`, `*`, `1-5`, `*/2` or `1-5/2`.
fn bits_of(item: &str, numbers: &RangeInclusive<usize>, names: &[&str]) -> Option<u64> {
    let number = |text: &str| {
        let named = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(text));
        let number = named
            .map(|index| index + numbers.start())
            .or_else(|| text.parse().ok());
        number.filter(|number| numbers.contains(number))
    };
    let (range, step) = match item.split_once('/') {
        Some((range, step)) => (range, Some(step.parse().ok().filter(|step| *step > 0)?)),
        None => (item, None),
    };
    let range = match range.split_once('-') {
        Some((first, last)) => number(first)?..=number(last)?,
        None if range == "*" => numbers.clone(),
        None if step.is_some() => return None,
        None => number(range)?..=number(range)?,
    };
    Some(
        range
            .step_by(step.unwrap_or(1))
            .map(|number| 1 << number)
            .sum(),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn schedules_are_compared_by_their_times() {
        for (left, right, is_same) in [
            ("@weekly", "00 0 * * 7", true),
            ("0 3 * * SUN", "0 3 * * 0", true),
            ("*/20 3 * jan-mar 5-7", "0,20,40 3 * 1,2,3 0,5,6", true),
            ("0 3 * * 1", "0 3 * * 2", false),
            ("0 3 1 * *", "0 3 1 * 0-6", false),
            ("@reboot", "@daily", false),
            ("~ 3 * * *", "~  3 * * *", true),
        ] {
            assert_eq!(super::is_same(left, right), is_same, "{left}");
        }
    }
}
