mod changes;
mod dependants;
