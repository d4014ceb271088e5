//! Answering an addressed request. No address in it is ever contacted.

use farcall_core::router::Endpoint;
use farcall_core::schema::QName;
use farcall_core::{Code, Error, Fault, Limits};
use memchr::memmem;

use super::{ANONYMOUS, NAMESPACE, Reference, SINGLE_BLOCKS, reply_action, write_block};
use crate::soap::Soap;
use crate::soap::fault::Class;
use crate::soap::header::Blocks;
use crate::xml::{self, Result};

/// The address of one who wants no answer.
const NONE: &str = "http://www.w3.org/2005/08/addressing/none";
const ADDRESSING_FAULT: &str = "http://www.w3.org/2005/08/addressing/fault";
const SOAP_FAULT: &str = "http://www.w3.org/2005/08/addressing/soap/fault";

/// The addressing blocks of a request.
#[derive(Default)]
pub(in crate::soap) struct Asked {
    action: Option<String>,
    message_id: Option<String>,
    reply_to: Option<Reference>,
    fault_to: Option<Reference>,
    repeated: Option<&'static str>,
    reply_action: String,
    is_refused: bool,
}

impl Asked {
    /// Reads the Header, which ends before `header_end`. Blocks that are all optional and have no
    /// `Action` among them count as none: the sender does not rely on them.
    pub(in crate::soap) fn read(
        text: &str,
        header_end: usize,
        limits: &Limits,
    ) -> Result<Option<Box<Self>>> {
        if memmem::find(&text.as_bytes()[..header_end], NAMESPACE.as_bytes()).is_none() {
            return Ok(None);
        }
        let (mut blocks, mut asked) = (Blocks::of(text, limits, |_| false)?, Self::default());
        let (mut seen, mut is_relied_on) = ([false; SINGLE_BLOCKS.len()], false);
        while let Some(local) = blocks.enter()? {
            let index = SINGLE_BLOCKS.iter().position(|single| *single == local);
            let Some(index) = index.filter(|_| blocks.reader.namespace() == Some(NAMESPACE)) else {
                blocks.reader.skip()?;
                continue;
            };
            is_relied_on |= local == "Action" || blocks.is_mandatory()?;
            let reader = &mut blocks.reader;
            match local {
                _ if std::mem::replace(&mut seen[index], true) => {
                    asked.repeated = Some(SINGLE_BLOCKS[index]);
                    reader.skip()?;
                }
                "Action" => asked.action = Some(reader.text()?.trim_ascii().into()),
                "MessageID" => asked.message_id = Some(reader.text()?.trim_ascii().into()),
                "ReplyTo" => asked.reply_to = Some(Reference::read(reader)?),
                "FaultTo" => asked.fault_to = Some(Reference::read(reader)?),
                _ => reader.skip()?,
            }
        }
        Ok(is_relied_on.then(|| asked.into()))
    }

    pub(in crate::soap) fn action(&self) -> Option<&str> {
        self.action.as_deref()
    }

    /// Notes which method answers, or gives a fault of the SOAP binding's section 6.4.
    pub(in crate::soap) fn admit(&mut self, endpoint: Option<&Endpoint>) -> Result<(), Error> {
        if let Some(endpoint) = endpoint {
            self.reply_action = reply_action(endpoint.schema(), endpoint.method());
        }
        let is_oneway = endpoint.is_some_and(|endpoint| endpoint.method().oneway);
        let Some((subcodes, message)) = self.problem(is_oneway) else { return Ok(()) };
        (self.reply_to, self.fault_to, self.is_refused) = (None, None, true);
        let fault = subcodes.iter().fold(Fault::new(Class::Sender.name(Soap::V12)), |fault, it| {
            fault.with_subcode(QName::new(NAMESPACE, *it))
        });
        Err(Error::not_run(Code::InvalidArgument, message).with_fault(fault))
    }

    fn problem(&self, is_oneway: bool) -> Option<(Vec<&'static str>, String)> {
        let invalid = |subcode, why| Some((vec!["InvalidAddressingHeader", subcode], why));
        if let Some(block) = self.repeated {
            return invalid("InvalidCardinality", format!("wsa:{block} is given twice"));
        }
        if self.action.is_none() {
            return Some((vec!["MessageAddressingHeaderRequired"], "wsa:Action is missing".into()));
        }
        let reply_to = self.reply_to.as_ref().filter(|_| !is_oneway);
        [("ReplyTo", reply_to), ("FaultTo", self.fault_to.as_ref())].into_iter().find_map(
            |(block, reference)| match reference?.address.as_deref() {
                Some(ANONYMOUS | NONE) => None,
                Some(_) => invalid(
                    "OnlyAnonymousAddressSupported",
                    format!("wsa:{block} must be anonymous: this server answers on the connection"),
                ),
                None => invalid("MissingAddressInEPR", format!("wsa:{block} has no Address")),
            },
        )
    }

    fn receiver(&self, is_fault: bool) -> Option<&Reference> {
        self.fault_to.as_ref().filter(|_| is_fault).or(self.reply_to.as_ref())
    }

    pub(in crate::soap::extensions) fn wants_answer(&self, is_fault: bool) -> bool {
        self.receiver(is_fault).is_none_or(|receiver| receiver.address.as_deref() != Some(NONE))
    }

    pub(in crate::soap::extensions) fn write_answer(&self, out: &mut Vec<u8>, is_fault: bool) {
        let action = match (self.is_refused, is_fault) {
            (true, _) => ADDRESSING_FAULT,
            (_, true) => SOAP_FAULT,
            _ => &self.reply_action,
        };
        write_block(out, "Action", |out| xml::write_text_lossy(out, action));
        if let Some(id) = &self.message_id {
            write_block(out, "RelatesTo", |out| xml::write_text_lossy(out, id));
        }
        self.receiver(is_fault).inspect(|receiver| receiver.write_parameters(out));
    }
}
