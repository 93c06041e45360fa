//! The rules for attributes, the same in every format.

use std::fmt;

use smallvec::SmallVec;

use crate::event::Core;
use crate::syntax::{text, time};
use crate::wire::{REDACTED, is_credential};
use crate::{Code, Draft, Entry, Fault, Header, Kind, Place, Quoted};

/// A value on its way into a draft.
#[derive(Clone, Copy)]
struct Offer<'a> {
    kind: Kind,
    text: &'a [u8],
    from: Entry<'a>,
}

impl Draft {
    /// Reports an attribute: its name, its type, and its canonical string.
    ///
    /// Where a format has no types, use [`Kind::String`]; core attributes get their own. `from` is the header
    /// or member as it arrived, which becomes foreign if the value cannot be used. Do not report a null.
    #[inline(always)]
    pub fn attribute<'a>(
        &mut self,
        name: impl AsRef<[u8]>,
        kind: Kind,
        text: impl AsRef<[u8]>,
        from: impl Into<Entry<'a>>,
    ) {
        let (name, text, from) = (name.as_ref(), text.as_ref(), from.into());
        if !self.take_plain(name, kind, text, from) {
            self.offer(name, &Offer { kind, text, from });
        }
    }

    /// Reports a header whose value may have escapes, as a string attribute. `unescape` gives its text, and is
    /// skipped for most values: those of printable ASCII without a space, `"`, `%` or `\`.
    #[inline(always)]
    pub fn escaped_attribute<T: AsRef<[u8]>>(
        &mut self,
        name: &[u8],
        from: Header<'_>,
        unescape: impl FnOnce(&mut Self) -> T,
    ) {
        if from.value.is_some_and(|text| !self.take_plain(name, Kind::String, text, from.into())) {
            let text = unescape(self);
            self.offer(name, &Offer { kind: Kind::String, text: text.as_ref(), from: from.into() });
        }
    }

    /// Reports an attribute that the message does not spell out, because the format implies it.
    pub fn imply(&mut self, name: &str, text: &str) {
        self.attribute(name, Kind::String, text, Header::new(name, text));
    }

    /// Keeps a plain string that passes every check, as nearly all do. For any other value it changes nothing,
    /// and leaves [`offer`](Self::offer) to say what is wrong.
    #[inline(always)]
    pub(super) fn take_plain(&mut self, name: &[u8], kind: Kind, text: &[u8], from: Entry<'_>) -> bool {
        let is_taken = kind == Kind::String
            && self.has_room_for(from)
            && self.attributes.has_room_for(name.len() + text.len())
            && text::is_plain(text)
            && match Core::named(name) {
                Some(core) => core.accepts(text) && self.attributes.insert_core(core, text).is_ok(),
                None => {
                    text::is_name(name)
                        && !self.is_cut_short
                        && self.attributes.insert_extension(name, kind, text).is_ok()
                }
            };
        self.members += usize::from(is_taken && from.place == Place::Member);
        is_taken
    }

    fn offer(&mut self, name: &[u8], offer: &Offer<'_>) {
        if !self.admit(offer.from) {
            return self.foreign.push(offer.from);
        }
        if !self.attributes.has_room_for(name.len() + offer.text.len()) {
            self.too_long(name);
            return self.foreign.push(offer.from);
        }
        match Core::named(name) {
            Some(core) => self.core(core, offer),
            None if text::is_name(name) => self.extension(name, offer),
            None => self.misspelt(name, offer),
        }
    }

    /// Header names have no letter case. In a body, an upper-case letter is a fault.
    fn misspelt(&mut self, name: &[u8], offer: &Offer<'_>) {
        let mut lowered = SmallVec::<[u8; 64]>::from_slice(name);
        lowered.make_ascii_lowercase();
        let is_usable = text::is_name(&lowered);
        if (!is_usable || offer.from.place == Place::Member) && !self.is_cut_short {
            let rule =
                if lowered.as_slice() == b"data" { "is reserved" } else { "may have only a-z and 0-9" };
            self.tolerate(Fault::new(
                Code::InvalidName,
                format!("the attribute name {} {rule}", Quoted(name)),
            ));
        }
        match Core::named(&lowered) {
            Some(core) => self.core(core, offer),
            None if is_usable => self.extension(&lowered, offer),
            None => self.foreign.push(offer.from),
        }
    }

    fn core(&mut self, core: Core, offer: &Offer<'_>) {
        let (name, text) = (core.name(), offer.text);
        if offer.kind != Kind::String && offer.kind != core.kind() && !is_other_uri_kind(core, offer.kind) {
            return self.reject(
                name.as_bytes(),
                offer,
                format_args!("is {:?}, not {:?}", offer.kind, core.kind()),
            );
        }
        if text.is_empty() {
            return self.empty(core);
        }
        if !self.has_legal_characters(name.as_bytes(), offer) {
            return;
        }
        if core.accepts(text) { self.keep(core, offer) } else { self.invalid(core, offer) }
    }

    /// Repairs what has one meaning, and refuses the rest.
    #[cold]
    fn invalid(&mut self, core: Core, offer: &Offer<'_>) {
        let (name, text) = (core.name().as_bytes(), offer.text);
        let fault = |code, problem| describe(code, name, text, problem);
        match core {
            Core::SpecVersion if text == b"0.3" => {
                self.tolerate(fault(Code::UnsupportedSpecversion, "is older than 1.0"));
                self.keep(core, offer);
            }
            Core::SpecVersion => {
                self.refuse(fault(Code::UnsupportedSpecversion, "is not 1.0"));
                self.foreign.push(offer.from);
            }
            Core::Source => {
                self.tolerate(fault(Code::InvalidAttribute, "is not a URI-reference"));
                self.keep(core, offer);
            }
            Core::DataSchema => {
                self.tolerate(fault(Code::InvalidAttribute, "is not a URI with a scheme"));
                self.foreign.push(offer.from);
            }
            Core::Time => match time::repair(text) {
                Some(repaired) => {
                    self.tolerate(fault(Code::InvalidAttribute, "is not spelt as RFC 3339 has it"));
                    self.keep(core, &Offer { text: repaired.as_bytes(), ..*offer });
                }
                None => self.reject(name, offer, "is not a real date and time with a zone, in RFC 3339"),
            },
            _ => self.reject(name, offer, "is not a media type"),
        }
    }

    #[cold]
    fn empty(&mut self, core: Core) {
        let fault = Fault::new(Code::InvalidAttribute, format!("{} is empty", core.name())).on(core.name());
        if Core::REQUIRED.contains(&core) { self.refuse(fault) } else { self.tolerate(fault) }
    }

    fn keep(&mut self, core: Core, offer: &Offer<'_>) {
        if let Err(first) = self.attributes.insert_core(core, offer.text) {
            let is_same = first == offer.text;
            self.duplicate(core.name(), is_same, offer.from);
        }
    }

    fn extension(&mut self, name: &[u8], offer: &Offer<'_>) {
        if self.is_cut_short {
            return self.foreign.push(offer.from);
        }
        if !self.has_legal_characters(name, offer) {
            return;
        }
        if offer.kind != Kind::String && !offer.kind.accepts(offer.text) {
            return self.reject(name, offer, format_args!("is not a valid {:?}", offer.kind));
        }
        if let Err(first) = self.attributes.insert_extension(name, offer.kind, offer.text) {
            let is_same = first == offer.text;
            self.duplicate(&String::from_utf8_lossy(name), is_same, offer.from);
        }
    }

    fn has_legal_characters(&mut self, name: &[u8], offer: &Offer<'_>) -> bool {
        if text::is_plain(offer.text) {
            return true;
        }
        self.attributes.has_special = true;
        text::flaw(offer.text).map(|flaw| self.reject(name, offer, flaw)).is_none()
    }

    #[cold]
    fn reject(&mut self, name: &[u8], offer: &Offer<'_>, problem: impl fmt::Display) {
        self.refuse(describe(Code::InvalidAttribute, name, offer.text, problem));
        self.foreign.push(offer.from);
    }

    #[cold]
    pub(super) fn duplicate(&mut self, name: &str, is_same: bool, from: Entry<'_>) {
        let fault =
            |how| Fault::new(Code::DuplicateAttribute, format!("{name:.80} appears twice{how}")).on(name);
        if is_same {
            self.tolerate(fault(""));
        } else {
            self.refuse(fault(", with different values"));
            self.foreign.push(from);
        }
    }
}

fn is_other_uri_kind(core: Core, kind: Kind) -> bool {
    matches!((core, kind), (Core::Source, Kind::Uri) | (Core::DataSchema, Kind::UriRef))
}

/// A fault about the value of an attribute whose name is legal.
pub(super) fn describe(code: Code, name: &[u8], value: &[u8], problem: impl fmt::Display) -> Fault {
    let value = if is_credential(name) { REDACTED.as_bytes() } else { value };
    let name = String::from_utf8_lossy(name);
    Fault::new(code, format!("{name:.80} {} {problem}", Quoted(value))).on(name)
}
