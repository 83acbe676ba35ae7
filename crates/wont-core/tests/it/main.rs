mod directives;
#[cfg(unix)]
mod loses_work;
