#[cfg(unix)]
mod loses_work;
