//! What a bot needs on any chat service: pairing, owners and guests, a durable inbox and outbox, and
//! status. A service adds one [`Channel`].

mod answering;
mod bot;
mod buttons;
mod channel;
mod commands;
mod conversation;
mod documents;
mod draft;
mod guests;
mod inbox;
mod lanes;
mod message;
mod news;
mod outbox;
mod pairing;
mod receiving;
mod report;
mod running;
mod settings;
mod status;

pub use channel::{
    Act, Attachment, Batch, Button, Channel, Chat, Membership, Outgoing, Person, Press, RemoteFile, Replied,
    Trouble, Update, Written,
};
pub use commands::is_command;
pub use pairing::Paired;
pub use running::Pace;
pub use settings::{BotSettings, TELEGRAM};
pub use status::{BotState, BotStatus};
