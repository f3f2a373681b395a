//! What a phrase can signal. Each cue is a `[Section]` of the files in `phrases/`.

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Cue { $($(#[$doc])* $name,)* }

        impl Cue {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

cues! {
    /// Words after which the sentence starts afresh: "also", "when you get a chance,".
    LeadIn,
    /// Joins two clauses or two names.
    And,
    /// Ends the reach of a condition.
    But,
    /// Speaks to the reader, or of a plan shared with them.
    You,

    /// Asks outright, with or without a question mark.
    Request,
    /// Asks more weakly or vaguely: a nudge, a bare imperative, a stated need.
    Hint,
    /// Wants words or papers back, and not just a deed: "let me know", "confirm".
    Response,
    /// Something is lacking or wished for, which is a hint beside an `Awaited`.
    Want,
    /// What only the reader can give: "your decision".
    Awaited,
    /// Something does not work, which is a hint beside an `Enclosure`.
    Snag,
    /// What the reader has sent: "the link".
    Enclosure,
    /// The writer has time or something to give, which is a hint beside a `Choice`.
    Offer,
    /// Leaves the reader to pick: "Monday or Friday".
    Choice,
    /// Leaves the matter to the person named in or beside it: "one for Sam".
    Referral,
    /// Has the form of a request and asks nothing: "please find attached".
    Formula,
    /// A question that wants no answer: a pleasantry or a figure of speech.
    Idle,
    /// Opens a question that is small talk if the letter starts with it: "how is".
    SmallTalk,
    /// Opens the kind of question that people put to nobody: "why", but not "which".
    Musing,
    /// A form of question that is mostly an exclamation, if the writer talks past it: "have you seen".
    Exclaims,
    /// Congratulates, or thanks for a treat, so that a question to nobody is part of the cheer.
    Cheer,
    /// Marvels or grumbles, so that a question is one in form only.
    Wonder,
    /// Makes a request a mere offer: "if you have any questions".
    Contingency,
    /// What follows is reported or imagined speech.
    Reported,
    /// Opens the writer's answer to their own question, or moves on from it.
    Answer,
    /// Marks a few words as a real question although they have no verb.
    Prompt,
    /// Says that no answer is wanted.
    Release,
    /// Shows that the mail is for information, or for a laugh.
    Informs,
    /// A mark of cold selling. One alone proves nothing.
    Pitch,
    /// Offers something or asks for time, as sellers do and others too: "would you like".
    Proposal,
    /// Tells what the writer's firm does for others.
    Boast,
    /// A word that sellers use more than others do: "platform", "savings".
    Jargon,
    /// Shows that the two have met or have business, or that the writer is the one who would buy.
    Dealings,

    /// Says by itself that the matter cannot wait.
    Urgent,
    /// A time within a day, which is urgent only in an ask or beside a `Need`.
    Soon,
    Need,
    /// Says that the matter can wait.
    Calm,
    /// Takes an ask back by itself.
    Withdrawal,
    /// Spares the reader something, which is a withdrawal only beside a `Turn`.
    Spared,
    /// Says that things have changed: "already", "in the end".
    Turn,
    /// Tells that a need has been met, which after the writer's own ask takes it back.
    Settled,
    /// The past tense, a change or a conclusion, which settles a matter if nothing in the mail presses.
    Outcome,
    /// Chases, or says that something has yet to happen.
    Presses,
    /// Says that an earlier ask holds: "I still need it".
    Standing,
    /// Adds to an earlier ask, or eases it: "use this version", "no rush".
    Addition,
    Deferral,
    /// Promises the answer itself for later, rather than a deed.
    Holding,
    /// Stands before a question back, and answers nothing: "it depends".
    Hedge,
    /// Says yes or no, or hands over what was asked for.
    Verdict,
    /// Answers or acts in another's place.
    StepsIn,
    /// Adds to a thread without answering for anyone else: "I'd like to know too".
    ChimesIn,
    /// The writer undertakes to do something.
    Commitment,
    /// Sets a last day or hour.
    Deadline,
    /// Thanks or acknowledges.
    Thanks,

    /// The writer as one person: "I", but not "we".
    Myself,
    /// Only a machine writes this.
    Robot,
    /// Only a machine writes this as a subject.
    RobotSubject,
    /// Typical of campaigns and notifications. One alone proves nothing.
    Campaign,
    /// Typical of out-of-office replies. One alone proves nothing.
    Away,

    Greeting,
    /// Stands before a name.
    Title,
    /// Wants an answer from every reader.
    EachOne,
    /// Addresses a whole group.
    Everyone,
    /// May stand where a name would, and is none.
    NotName,
    Farewell,
    /// Resumes a letter below its signature.
    Postscript,
    /// A mail program's own line: "Sent from my phone".
    Tagline,
    /// Opens a legal notice, a list's footer or a gateway's warning.
    Footer,
    /// The verb of "On Monday, Sam wrote:".
    Wrote,
    /// The start of such a line.
    Dateline,
    /// Announces an earlier message: "Original Message".
    Divider,
    /// A header's name in a copied message.
    Header,
    /// A header's name that an itinerary or a form would not have.
    MailHeader,

    /// Names a secret code beyond doubt.
    SecretCode,
    /// Names a code that is secret if it follows at once.
    Code,
    /// May stand between such a name and the code.
    CodeLink,
    /// Follows a code: "is your code", "to sign in".
    AfterCode,
    /// Stands before a number that is no secret.
    NumberLabel,
    /// Follows a number that is no secret.
    Unit,

    // The rest are those of `classes.txt`, and no word is marked with them.
    /// A mailbox or a name that stands for a firm rather than a person.
    FirmSender,
    /// Gives away that no person wrote the text.
    Machine,
    TravelSender,
    TravelSubject,
    TravelText,
    ReceiptSender,
    ReceiptSubject,
    ReceiptText,
    NotificationSender,
    NotificationSubject,
    NotificationText,
    NewsletterSender,
    NewsletterSubject,
    NewsletterText,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Cues(u128);

impl Cues {
    pub fn add(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u8;
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u8 != 0
    }
}
