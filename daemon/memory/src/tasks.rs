//! The owner's own tasks, day by day.

use jiff::civil::Date;
use matins_domain::text::Checkbox;
use matins_domain::{Id, Result};

use crate::day::{Day, Kind};
use crate::generated::Generated;
use crate::{Memory, file, plan};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    pub date: Date,
    pub text: String,
    pub is_done: bool,
}

impl Memory {
    /// The loops whose boxes in `today.md` are ticked, and not just cancelled.
    pub fn done(&self) -> Result<Vec<Id>> {
        let text = file::read(&self.today_path())?.unwrap_or_default();
        Ok(plan::ticked(text.lines().filter(|line| is_ticked(line))))
    }

    /// Empties a loop's box in `today.md`.
    pub fn untick(&self, id: Id) -> Result<()> {
        let unticked = |line: &str| match line.split_once('[').zip(line.split_once(']')) {
            Some(((bullet, _), (_, rest))) if plan::ticked([line].into_iter()) == [id] => {
                format!("{bullet}[ ]{rest}")
            }
            _ => line.to_owned(),
        };
        file::edit(&self.today_path(), |text| Ok(text.split_inclusive('\n').map(unticked).collect()))
            .map(drop)
    }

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

fn is_ticked(line: &str) -> bool {
    line.split_once('[').is_some_and(|(_, rest)| rest.starts_with(['x', 'X']))
}

fn of_day(day: &Day, date: Date) -> impl Iterator<Item = Task> {
    day.rows.iter().filter(|row| row.kind == Kind::Own).filter_map(move |row| {
        let task = Checkbox::parse(row.raw)?;
        let is_done = is_ticked(row.raw) && !task.text.is_empty();
        (is_done || row.is_own_task).then(|| Task { date, text: task.text.to_owned(), is_done })
    })
}
