//! The owner's own tasks, day by day.

use jiff::civil::Date;
use matins_domain::Result;
use matins_domain::text::Checkbox;

use crate::day::{Day, Kind};
use crate::generated::Generated;
use crate::{Memory, file};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    pub date: Date,
    pub text: String,
    pub is_done: bool,
}

impl Memory {
    /// Those of each day up to `last`, from `daily/` and `today.md`. A cancelled one is left out, as is
    /// a day whose page cannot be read.
    pub fn tasks_between(&self, first: Date, last: Date) -> Result<Vec<Task>> {
        let generated = Generated::of_plan(&self.folder)?;
        let read = |path: &std::path::Path| file::read(path).ok().flatten().unwrap_or_default();
        let current = read(&self.today_path());
        let current = Day::parse(&current, &generated);
        let mut tasks = Vec::new();
        for date in first.series(jiff::Span::new().days(1)).take_while(|date| *date <= last) {
            if current.date.unwrap_or(last) == date {
                tasks.extend(of_day(&current, date));
            } else {
                let archived = read(&self.folder.join(format!("daily/{date}.md")));
                tasks.extend(of_day(&Day::parse(&archived, &generated), date));
            }
        }
        Ok(tasks)
    }
}

fn of_day(day: &Day, date: Date) -> impl Iterator<Item = Task> {
    day.rows.iter().filter(|row| row.kind == Kind::Own).filter_map(move |row| {
        let task = Checkbox::parse(row.raw)?;
        let is_done = row.raw.split_once('[')?.1.starts_with(['x', 'X']) && !task.text.is_empty();
        (is_done || row.is_own_task).then(|| Task { date, text: task.text.to_owned(), is_done })
    })
}
