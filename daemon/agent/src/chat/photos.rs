//! Which of the owner's photos a model is shown: each for its own turn and two more.

use matins_domain::{Failure, Image, Remedy, Result, kind};
use matins_store::Entry;

use crate::call::blames_images;
use crate::model::Model;

const TURNS_IN_VIEW: usize = 3;
const MOST_IN_VIEW: usize = 10;

/// Why a model was not shown the photos that the owner has just sent.
#[derive(Debug, Clone, PartialEq)]
pub enum Unseen {
    /// With the model's id.
    Blind(String),
    /// With the server's words.
    Refused(String),
}

/// Of the entries after the one with the number `after`. The latest have the room first.
pub(super) fn in_view(model: &Model, entries: &[Entry], after: i64) -> Result<Vec<Image>> {
    let (mut images, mut asked, mut answered, mut bytes) = (Vec::<Image>::new(), 0, 0, 0);
    for entry in entries.iter().rev().take_while(|entry| entry.number > after) {
        // A photo may come with no words, and a turn may end with none.
        asked += usize::from(entry.kind == kind::OWNER);
        answered += usize::from(entry.kind == kind::MODEL);
        if asked > TURNS_IN_VIEW || answered >= TURNS_IN_VIEW {
            break;
        }
        for id in entry.about.photos.iter().filter(|_| has_photos(entry) && model.may_see(&entry.about.label))
        {
            let Some(file) = model.scene.records.held_file(*id)? else { continue };
            let has_room = images.len() < MOST_IN_VIEW && bytes + file.bytes.len() <= Image::LARGEST_SET;
            if has_room && images.iter().all(|known| known.id != *id) {
                bytes += file.bytes.len();
                images.push(Image { id: *id, media_type: file.media_type, bytes: file.bytes });
            }
        }
    }
    Ok(images)
}

/// It is a photo, or an answer about one to which the owner has replied.
pub(super) fn has_photos(entry: &Entry) -> bool {
    entry.kind == kind::QUOTED && !entry.about.photos.is_empty()
}

/// Those that the owner's latest message has added.
pub(super) fn latest(entries: &[Entry]) -> impl Iterator<Item = &Entry> + Clone {
    entries.iter().rev().take_while(|entry| [kind::OWNER, kind::QUOTED].contains(&entry.kind.as_str()))
}

pub(super) fn may_be_their_fault(failure: &Failure) -> bool {
    failure.remedy == Remedy::Fix || blames_images(failure)
}
