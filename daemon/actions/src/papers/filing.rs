//! Keeps the PDFs of receipts in a folder for each month. They are the owner's from then on.

use std::fs;
use std::path::{Component, Path};

use matins_bookings::{Cover, complete_receipt, file_name};
use matins_domain::{Class, Document, Explain, Failure, FolderRole, Papers, Result};
use matins_store::{Stored, StoredAttachment};

use crate::App;

/// Of one mail.
const MOST_FILES: usize = 5;

impl App {
    /// For a mail that has been fetched again: all its papers, of which `found` are those in its
    /// markup and calendar attachments. The PDFs of a receipt are filed.
    pub fn file_papers(
        &self,
        mail: &Stored,
        found: Papers,
        documents: &[Document],
        read: &[StoredAttachment],
    ) -> Result<Papers> {
        let known = self.index.papers(mail)?;
        let mut papers = Papers {
            bookings: if found.bookings.is_empty() { known.bookings } else { found.bookings },
            purchases: if found.purchases.is_empty() { known.purchases } else { found.purchases },
        };
        let class = mail.details.mail().map(|mail| mail.class).unwrap_or_default();
        if matches!(class, Class::Receipt | Class::Travel) {
            let (text, attached) = (self.index.text(mail)?, read.iter().map(|it| it.content.text.as_str()));
            let cover = Cover::of(mail.from.as_ref(), &mail.title, &text);
            complete_receipt(&mut papers, cover, class, &attached.collect::<Vec<_>>());
        }
        let is_forged = mail.details.mail().is_some_and(|mail| mail.is_forged);
        let is_received =
            [FolderRole::Inbox, FolderRole::Other, FolderRole::Trash].map(|it| mail.marks.is_in(it));
        if let Some(purchase) =
            papers.purchases.first_mut().filter(|_| is_received.contains(&true) && !is_forged)
        {
            let sent = self.moment(&self.config.current())?.local(mail.time).date();
            let name = file_name(purchase, purchase.date.unwrap_or(sent));
            let pdfs = documents.iter().filter(|document| document.bytes.starts_with(b"%PDF-"));
            purchase.files =
                pdfs.take(MOST_FILES).map(|pdf| self.file_pdf(&name, &pdf.bytes)).collect::<Result<_>>()?;
        }
        Ok(papers)
    }

    /// Nothing is overwritten, and the same file is not kept twice.
    fn file_pdf(&self, name: &str, bytes: &[u8]) -> Result<String> {
        let (folder, mut file, mut count) = (self.home.receipts(), format!("{name}.pdf"), 1);
        loop {
            let path = folder.join(&file);
            let write = || {
                fs::create_dir_all(path.parent().unwrap_or(&folder))?;
                if !path.exists() {
                    self.home.write_new(&path, bytes)?;
                }
                fs::read(&path)
            };
            if write().or_fix(format!("cannot file a receipt in {}", folder.display()))? == bytes {
                return Ok(file);
            }
            count += 1;
            file = format!("{name} ({count}).pdf");
        }
    }

    /// `file` is one of a receipt's `files`.
    pub fn filed_pdf(&self, file: &str) -> Result<Vec<u8>> {
        let is_inside = Path::new(file).components().all(|part| matches!(part, Component::Normal(_)));
        let bytes =
            (is_inside && file.ends_with(".pdf")).then(|| fs::read(self.home.receipts().join(file)).ok());
        bytes.flatten().ok_or_else(|| {
            Failure::fix("that file is not in the folder of receipts")
                .with_fix("Its mail still has it attached.")
        })
    }
}
