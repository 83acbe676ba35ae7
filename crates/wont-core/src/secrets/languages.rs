//! A password that a sentence in another language than English gives.

use wont_shell::listed;

use super::text::{byte_before, has_at, window};
use super::{Candidate, values};

/// Words for "password". Those that are not in Latin letters lack their first, which may be a capital.
pub(super) const WORDS: [&str; 25] = [
    "passwort",
    "kennwort",
    "wachtwoord",
    "mot de passe",
    "contraseña",
    "contrasena",
    "la clave",
    "mdp",
    "schlüssel ist",
    "senha",
    "palavra-passe",
    "ösenord",
    "passord",
    "adgangskode",
    "salasana",
    "hasło",
    "heslo",
    "jelszó",
    "parola",
    "şifre",
    "арол",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
];
const COPULAS: &str = "ist lautet is est es é è är er on to je это = - —";
/// What a password is said to be, where it is not given.
const DESCRIPTIONS: &str = "erforderlich abgelaufen ungültig unbekannt geändert incorrect incorrecta incorreta \
    obligatoire obligatoria obrigatória obbligatoria invalide verplicht sbagliata";

pub(super) fn read(text: &str, keyword: usize, candidates: &mut Vec<Candidate>) -> usize {
    let Some(word) = WORDS.iter().find(|word| has_at(text, keyword, word)) else { return keyword };
    let start = keyword + word.len();
    if word.len() <= 3
        && (byte_before(text, keyword).is_ascii_alphanumeric()
            || !text[start..].starts_with([' ', ':']))
    {
        return start;
    }
    let sentence = window(text, start, 160).split(['\n', '\\']).next().unwrap_or_default();
    let is_break = |letter: char| letter.is_whitespace() || (letter >= '\u{2000}' && letter != '—');
    let (mut at, mut is_announced) = (start, false);
    for piece in sentence.split_inclusive(is_break).filter(|piece| !piece.is_empty()).take(12) {
        let word = piece.trim_end_matches(is_break);
        let tail = word.trim_start_matches([':', '=', '"', '\'', '`', '«', '*']);
        let value = tail.trim_end_matches(['.', ',', ';', '"', '\'', '`', '»', ')']);
        let is_last = value.len() < tail.len() || at + piece.len() == start + sentence.len();
        is_announced |= word.starts_with([':', '=']);
        let is_mixed =
            value.len() >= 6 && values::is_mixed(value) && !value.contains(['/', '(', '{']);
        let is_stated = is_announced
            && is_last
            && value.len() >= 8
            && value.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '-')
            && !listed(DESCRIPTIONS, value)
            && !WORDS.iter().any(|word| has_at(value, 0, word));
        if (is_mixed || is_stated) && !values::is_reference(value) {
            let begin = at + word.len() - tail.len();
            candidates.push(Candidate {
                kind: "password",
                range: begin..begin + value.len(),
                sure: false,
            });
            return begin + value.len();
        }
        if word.ends_with(['.', '?']) || tail.contains(&super::MARKER[1..]) {
            break;
        }
        is_announced = listed(COPULAS, word)
            || word.ends_with(':')
            || piece.ends_with(['：', '是', 'は', '는']);
        at += piece.len();
    }
    start
}
