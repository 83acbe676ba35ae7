#[cfg(unix)]
mod directives;
mod loses_work;
