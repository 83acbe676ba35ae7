//! Finds the words that announce a secret, and hands each to the reader for its form.

use super::text::{byte_at, has_at};
use super::{Candidate, assignments, commands, languages, positions, private_keys, web};

/// Looks at the keyword at an offset. Returns how far it has read, so that no text is read twice.
type Reader = fn(&str, usize, &mut Vec<Candidate>) -> usize;

const ENGLISH: &[(&str, Reader)] = &[
    ("pass", assignments::read),
    ("pwd", assignments::read),
    ("_pw", assignments::read),
    ("secret", assignments::read),
    ("token", assignments::read),
    ("key", assignments::read),
    ("auth", assignments::read),
    ("credential", assignments::read),
    ("signature", assignments::read),
    ("sig=", assignments::read),
    ("salt", assignments::read),
    ("_pat", assignments::read),
    ("mnemonic", assignments::read),
    ("identified", commands::read_sql_password),
    (" -", commands::read_option),
    ("| ", commands::read_piped_password),
    ("|sudo", commands::read_piped_password),
    ("<<<", commands::read_here_string),
    ("secret", commands::read_stored_value),
    ("htpasswd", commands::read_positional),
    ("_user ", commands::read_positional),
    ("change_password ", commands::read_positional),
    (".fill(", web::read_typed),
    (".type(", web::read_typed),
    (".send", web::read_typed),
    (".value", web::read_set_value),
    (".sign(", positions::read_signing_key),
    ("getconnection(", positions::read_connection),
    ("in with ", positions::read_login),
    ("pw ", positions::read_abbreviated),
    ("@", web::read_dsn),
    ("bearer ", web::read_bearer),
    ("authorization", web::read_authorization),
    ("cookie", web::read_cookies),
    ("://", web::read_url),
    ("private key", private_keys::read),
    ("private-lines:", private_keys::read_putty),
];

static KEYWORDS: [(&str, Reader); ENGLISH.len() + languages::WORDS.len()] = {
    let mut keywords = [("", languages::read as Reader); _];
    let mut index = 0;
    while index < keywords.len() {
        match index.checked_sub(ENGLISH.len()) {
            Some(other) => keywords[index].0 = languages::WORDS[other],
            None => keywords[index] = ENGLISH[index],
        }
        index += 1;
    }
    keywords
};

const WIDTH: usize = 4;

/// For each of a keyword's first bytes, the set of keywords that allow a given byte there.
static ALLOWED: [[u64; 256]; WIDTH] = {
    let mut allowed = [[0; 256]; WIDTH];
    let mut cell = 0;
    while cell < KEYWORDS.len() * WIDTH * 256 {
        let (index, position, byte) = (cell / (WIDTH * 256), cell / 256 % WIDTH, cell % 256);
        let keyword = KEYWORDS[index].0.as_bytes();
        if position >= keyword.len() || keyword[position] == (byte as u8).to_ascii_lowercase() {
            allowed[position][byte] |= 1 << index;
        }
        cell += 1;
    }
    allowed
};

pub(super) fn scan(text: &str, candidates: &mut Vec<Candidate>) {
    let mut read_up_to = [0; KEYWORDS.len()];
    let mut look = |at: usize, bytes: &[u8; WIDTH]| {
        let allowed = |position: usize| ALLOWED[position][usize::from(bytes[position])];
        let mut possible = allowed(0) & allowed(1) & allowed(2) & allowed(3);
        while possible != 0 {
            let index = possible.trailing_zeros() as usize;
            possible &= possible - 1;
            let (keyword, read) = KEYWORDS[index];
            if at >= read_up_to[index] && has_at(text, at, keyword) {
                read_up_to[index] = read(text, at, candidates);
            }
        }
    };
    for (at, bytes) in text.as_bytes().array_windows().enumerate() {
        look(at, bytes);
    }
    // A short keyword may stand in the last bytes, as in `scott/…@db`.
    for at in text.len().saturating_sub(WIDTH - 1)..text.len() {
        look(at, &std::array::from_fn(|position| byte_at(text, at + position)));
    }
}
