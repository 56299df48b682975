use serde::Deserialize;

/// What a phrase shows about its clause. Each is a section of the files in `data/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Cue {
    /// Carries nothing, and is cut from the start of a statement: "ugh".
    Interjection,
    /// Carries nothing when it is the whole clause: "thanks", "I told you".
    Aside,
    /// May stand before the verb without hiding it: "please", "could you".
    Lead,
    /// What follows it opens anew, comma or not: "so".
    Joint,
    /// Rejects the previous reply: "no,", "不对".
    Objection,
    /// Turns from the previous reply, or accepts it: "by the way", "thanks".
    Digression,
    /// "from now on".
    Standing,
    /// "always", "never": standing, unless they belong to a task.
    Always,
    /// "just this once".
    Once,
    /// Points at one thing in this conversation: "here", "the second paragraph".
    Pointer,
    /// An occasion that recurs: "when I ask for".
    Occasion,
    /// Any other limit: "for emails", "if".
    Scope,
    /// An imperative about conduct: "use", "be".
    Order,
    /// "don't".
    Prohibition,
    /// A prohibition of something that the agent was doing: "stop", "no more".
    Halt,
    /// Any other imperative: "give", "put".
    Command,
    /// How a kind of thing should be: "dates should be", "write prices in".
    Norm,
    /// A style with no verb: "shorter", "no emoji".
    Fragment,
    /// "call me".
    Naming,
    /// "we use".
    Convention,
    /// "I prefer".
    Preference,
    /// "I hate".
    Taste,
    /// Complains of a habit: "you keep".
    Grumble,
    /// Complains of the reply's style: "too wordy".
    Excess,
    /// A word for how replies look or work is done: "bullet points", "metric".
    Manner,
    /// Something that an agent does: "suggest", "apologise".
    Deed,
    /// Wants, values or deplores, anywhere in its clause: "hard to read", "should", "难受".
    Stance,
    /// Tells of the owner's or somebody else's doings: "I used", "我老师".
    Narrative,
    /// Asks for a text to be written.
    Writing,
    /// "instead of".
    Contrast,
    /// Asks for a piece of work: "write a".
    Task,
    /// Limits one piece of work: "your essay must".
    Constraint,
    Question,
    /// "or".
    Choice,
    /// Starts a request that no punctuation sets apart: "im vegan what should i cook".
    RunOn,
    /// An imperative put as a question: "could you".
    Polite,
    /// What follows is somebody else's text: "translate this", "she wrote".
    Handover,
    /// What came before is somebody else's text: "translate the above".
    Handback,
    /// About somebody else, or about something imagined.
    Elsewhere,
    /// Asks what something means, or tells of other people: it finds no fault with the reply.
    Unconcerned,
    /// A question that wants no answer: "do you have to", "干嘛".
    Reproach,
    /// "remember that".
    Remember,
    /// Something lasting about the owner: "I live in".
    Personal,
    /// Opens with the owner as its subject.
    Myself,
    /// Mentions the owner.
    FirstPerson,
    /// Turns to the listener: "you", "要".
    Appeal,
    /// A passing state or mishap: "today", "still fails".
    Passing,
    /// Says that something is so: "is", "是".
    Assertion,
    /// A number, date or name.
    Value,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Cues(u64);

impl Cues {
    pub fn has(self, cue: Cue) -> bool {
        self.0 & (1 << cue as u64) != 0
    }

    pub fn any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|cue| self.has(*cue))
    }

    pub fn add(&mut self, cue: Cue) {
        self.0 |= 1 << cue as u64;
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
