//! Checking a caller's credentials.

use std::fmt;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{AUTHORIZATION, Pending, Secret};
use crate::schema::Method;
use crate::{BoxService, CallService, Code, Context, Error, Metadata, Request};

/// Puts an identity of any type into a context.
type Identity = Box<dyn FnOnce(&mut Context) + Send>;
/// Takes what follows the scheme's name, and gives `None` if that is not even well formed.
type Check = dyn Fn(&str) -> Option<Pending<Option<Identity>>> + Send + Sync;
type IsOpen = dyn Fn(&Method) -> bool + Send + Sync;

/// A server's layer that lets only known callers through.
///
/// Its check gives `Ok(Some(identity))` for a known caller, and the handler finds that value in
/// [`Context::extensions`]. `Ok(None)` and missing credentials are answered with
/// [`Code::Unauthenticated`] and a `www-authenticate` challenge, which over HTTP is a 401. An error
/// of the check fails the call as that of a handler would. Inner layers and the handler do not see
/// the credentials.
///
/// ```
/// #[derive(Clone)]
/// struct User(&'static str);
///
/// let server = farcall::Server::new().layer(farcall::auth::Require::bearer(async |token| {
///     Ok((token == "opensesame").then_some(User("ada")))
/// }));
/// ```
#[derive(Clone)]
#[must_use]
pub struct Require {
    checks: Vec<(Scheme, Arc<Check>)>,
    /// Escaped for a quoted string.
    realm: String,
    is_open: Option<Arc<IsOpen>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Scheme {
    Basic,
    Bearer,
}

impl Scheme {
    fn name(self) -> &'static str {
        match self {
            Self::Basic => "Basic",
            Self::Bearer => "Bearer",
        }
    }
}

impl Require {
    /// Asks for a token (RFC 6750).
    pub fn bearer<I, F>(check: impl Fn(Secret) -> F + Send + Sync + 'static) -> Self
    where
        I: Clone + Send + Sync + 'static,
        F: Future<Output = Result<Option<I>, Error>> + Send + 'static,
    {
        Self::new(Scheme::Bearer, Arc::new(move |token| Some(erase(check(Secret(token.into()))))))
    }

    /// Asks for a user and a password (RFC 7617).
    pub fn basic<I, F>(check: impl Fn(String, Secret) -> F + Send + Sync + 'static) -> Self
    where
        I: Clone + Send + Sync + 'static,
        F: Future<Output = Result<Option<I>, Error>> + Send + 'static,
    {
        let check = move |encoded: &str| {
            let (user, password) = decode_basic(encoded)?;
            Some(erase(check(user, password)))
        };
        Self::new(Scheme::Basic, Arc::new(check))
    }

    fn new(scheme: Scheme, check: Arc<Check>) -> Self {
        Self { checks: vec![(scheme, check)], realm: "farcall".into(), is_open: None }
    }

    /// Also takes the callers that the checks of `other` know. The realm and the open methods stay
    /// those of `self`.
    pub fn or(mut self, other: Self) -> Self {
        self.checks.extend(other.checks);
        self
    }

    /// Names what is protected, in the challenge: `farcall` by default. Control characters are
    /// left out.
    pub fn realm(mut self, realm: &str) -> Self {
        self.realm = realm.replace(char::is_control, "").replace('\\', r"\\").replace('"', "\\\"");
        self
    }

    /// Lets anyone call the methods that `is_open` chooses, with no check and no identity.
    pub fn except(mut self, is_open: impl Fn(&Method) -> bool + Send + Sync + 'static) -> Self {
        self.is_open = Some(Arc::new(is_open));
        self
    }

    async fn admit(&self, request: &mut Request) -> Result<(), Error> {
        let given = take_authorization(request.context.metadata_mut());
        if request.method().zip(self.is_open.as_ref()).is_some_and(|(method, open)| open(method)) {
            return Ok(());
        }
        let (name, rest) = given.as_deref().and_then(|text| text.split_once(' ')).unzip();
        let mut tried = None;
        for (scheme, check) in &self.checks {
            let is_named = name.is_some_and(|name| name.eq_ignore_ascii_case(scheme.name()));
            let Some(rest) = rest.filter(|_| is_named) else { continue };
            tried = Some(*scheme);
            let Some(verdict) = check(rest.trim_start()) else { continue };
            match verdict.await {
                Ok(Some(identity)) => {
                    identity(&mut request.context);
                    return Ok(());
                }
                Ok(None) => {}
                Err(error) if error.code() == Code::Unauthenticated => {
                    return Err(error.with_metadata(self.challenges(tried)?));
                }
                Err(error) => return Err(error),
            }
        }
        Err(Error::not_run(Code::Unauthenticated, self.refusal(tried))
            .with_metadata(self.challenges(tried)?))
    }

    fn schemes(&self) -> impl Iterator<Item = Scheme> {
        let is_taken = |scheme: &Scheme| self.checks.iter().any(|(taken, _)| taken == scheme);
        [Scheme::Basic, Scheme::Bearer].into_iter().filter(is_taken)
    }

    /// It quotes nothing that the caller sent, since even a scheme's place may hold a token.
    fn refusal(&self, tried: Option<Scheme>) -> String {
        match tried {
            Some(scheme) => format!("the {} credentials are not valid", scheme.name()),
            None => {
                let names: Vec<_> = self.schemes().map(Scheme::name).collect();
                format!("the call needs one authorization, of the scheme {}", names.join(" or "))
            }
        }
    }

    fn challenges(&self, tried: Option<Scheme>) -> Result<Metadata, Error> {
        let mut metadata = Metadata::new();
        for scheme in self.schemes() {
            let more = match scheme {
                Scheme::Basic => r#", charset="UTF-8""#,
                Scheme::Bearer if tried == Some(scheme) => r#", error="invalid_token""#,
                Scheme::Bearer => "",
            };
            let challenge = format!(r#"{} realm="{}"{more}"#, scheme.name(), self.realm);
            metadata.append("www-authenticate", challenge)?;
        }
        Ok(metadata)
    }
}

impl<S: CallService> tower::Layer<S> for Require {
    type Service = BoxService;

    fn layer(&self, inner: S) -> BoxService {
        let shared = Arc::new((self.clone(), BoxService::new(inner)));
        BoxService::from_fn(move |mut request| {
            let shared = Arc::clone(&shared);
            Box::pin(async move {
                let (require, inner) = &*shared;
                require.admit(&mut request).await?;
                inner.send(request).await
            })
        })
    }
}

impl fmt::Debug for Require {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Require").field("realm", &self.realm).finish_non_exhaustive()
    }
}

fn erase<I: Clone + Send + Sync + 'static>(
    verdict: impl Future<Output = Result<Option<I>, Error>> + Send + 'static,
) -> Pending<Option<Identity>> {
    let insert = |identity| -> Identity {
        Box::new(move |context| drop(context.extensions_mut().insert(identity)))
    };
    Box::pin(async move { Ok(verdict.await?.map(insert)) })
}

/// Several values count as none, since a proxy may have checked another than we would.
fn take_authorization(metadata: &mut Metadata) -> Option<String> {
    let is_alone = metadata.iter().filter(|(name, _)| *name == AUTHORIZATION).count() == 1;
    let given = metadata.get(AUTHORIZATION).filter(|_| is_alone).map(|text| text.trim().to_owned());
    metadata.remove(AUTHORIZATION);
    given
}

fn decode_basic(encoded: &str) -> Option<(String, Secret)> {
    // Clients older than the `charset` parameter send Latin-1.
    let text = String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?)
        .unwrap_or_else(|latin1| latin1.into_bytes().into_iter().map(char::from).collect());
    let (user, password) = text.split_once(':')?;
    Some((user.into(), Secret(password.into())))
}
