//! What PostgreSQL's catalog says of its functions, casts and operators, and what to use instead.

use wont_shell::listed;

use super::catalog::Type::{self, Array, Date, Enum, Interval, Text, Time, Timestamp, Timestamptz};

/// Functions that are written without brackets.
pub(super) const KEYWORDS: &str = "current_timestamp current_date current_time localtime localtimestamp current_user \
    session_user current_role current_catalog current_schema user";

/// Functions with no immutable form, among them those of unaccent, pgcrypto, uuid-ossp and Supabase.
const NEVER_IMMUTABLE: &str = "now clock_timestamp statement_timestamp transaction_timestamp timeofday \
    make_timestamptz random random_normal gen_random_uuid uuidv4 uuidv7 uuid_generate_v1 uuid_generate_v1mc \
    uuid_generate_v4 gen_random_bytes gen_salt pgp_sym_encrypt pgp_pub_encrypt nextval currval lastval setval \
    current_setting current_database current_schemas txid_current pg_current_xact_id pg_backend_pid inet_client_addr \
    to_char to_date to_number concat concat_ws format array_to_string convert convert_from convert_to unaccent \
    to_json to_jsonb row_to_json array_to_json json_build_object json_build_array jsonb_build_object jsonb_build_array \
    enum_first enum_last enum_range auth.uid auth.jwt auth.role auth.email";
/// Without a first argument that names a configuration, these read the session's.
const TEXT_SEARCH: &str =
    "to_tsvector to_tsquery plainto_tsquery phraseto_tsquery websearch_to_tsquery";

/// How to name the call if it is surely not immutable.
pub(super) fn mutable_call(name: &str, arguments: &[Type]) -> Option<String> {
    match (name, arguments) {
        ("date_trunc" | "date_part" | "extract", [_, Timestamptz]) | ("date", [Timestamptz]) => {
            Some(format!("{name}() of a timestamptz"))
        }
        // A date is first cast to the preferred type of its kind.
        ("date_trunc", [_, Date]) => Some(format!("{name}() of a date")),
        ("age", [_]) | ("to_timestamp", [_, _]) | ("date", [Text]) => Some(format!("{name}()")),
        (_, [_]) if listed(TEXT_SEARCH, name) => Some(format!("{name}()")),
        _ => listed(NEVER_IMMUTABLE, name).then(|| format!("{name}()")),
    }
}

pub(super) fn result_type(name: &str, arguments: &[Type]) -> Type {
    match (name, arguments) {
        (
            "lower" | "upper" | "trim" | "btrim" | "substring" | "substr" | "left" | "right"
            | "replace" | "split_part",
            [Text, ..],
        ) => Text,
        ("coalesce" | "greatest" | "least", [first, rest @ ..])
            if rest.iter().all(|other| other == first) =>
        {
            *first
        }
        ("date_trunc", [_, Timestamp]) | ("timezone", [_, Timestamptz]) => Timestamp,
        ("timezone", [_, Timestamp]) | ("to_timestamp", [_]) => Timestamptz,
        _ => Type::Other,
    }
}

/// Such casts read the session's time zone or date style, or labels that can be renamed.
pub(super) fn is_mutable_cast(from: Type, to: Type) -> bool {
    matches!(
        (from, to),
        (Timestamptz, Timestamp | Date | Time | Text)
            | (Timestamp | Date, Timestamptz | Text)
            | (Text, Timestamptz | Timestamp | Date | Time | Interval | Enum)
            | (Enum | Array, Text)
    )
}

pub(super) fn is_mutable_comparison(left: Type, right: Type) -> bool {
    matches!((left, right), (Timestamptz, Timestamp | Date) | (Timestamp | Date, Timestamptz))
}

/// A fix that is particular to the function.
pub(super) fn fix(function: &str) -> Option<&'static str> {
    let name = function.split('(').next().unwrap_or(function);
    Some(match name {
        _ if function.starts_with("text::") => "Store the value in a column of that type.",
        _ if function.contains("timestamptz") => {
            "Fix the time zone first, as in (created_at AT TIME ZONE 'UTC')."
        }
        _ if listed(TEXT_SEARCH, name) => {
            "Name the configuration, as in to_tsvector('english', body)."
        }
        "date_trunc" => "Cast the date first, as in day::timestamp.",
        "concat" | "concat_ws" | "format" => {
            "Join the parts with ||, and coalesce() those that may be null."
        }
        "unaccent" | "array_to_string" => {
            "Wrap it in a function of your own that is declared IMMUTABLE."
        }
        _ => return None,
    })
}
