//! Settings of the SQLite library that no `PRAGMA` reaches.

use std::ffi::{c_char, c_int};
use std::sync::Once;

use libsqlite3_sys::{self as ffi, sqlite3, sqlite3_api_routines};

/// Comes before any connection is made.
#[allow(unsafe_code, reason = "only SQLite's C interface has these settings")]
pub(crate) fn install_drivers() {
    /// Otherwise SQLite plans a statement anew whenever its parameters change: a tenth of a turn's work.
    unsafe extern "C" fn keep_plans(
        connection: *mut sqlite3,
        _: *mut *mut c_char,
        _: *const sqlite3_api_routines,
    ) -> c_int {
        let unread = std::ptr::null_mut::<c_int>();
        // SAFETY: SQLite passes an open connection, and this option takes an int and an optional pointer.
        unsafe { ffi::sqlite3_db_config(connection, ffi::SQLITE_DBCONFIG_ENABLE_QPSG, 1, unread) }
    }

    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        // SAFETY: no connection exists yet, and this option takes an int. Counting memory takes a global lock.
        unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0) };
        // SAFETY: the callback has the signature that SQLite calls for each new connection.
        unsafe { ffi::sqlite3_auto_extension(Some(keep_plans)) };
        sqlx::any::install_default_drivers();
    });
}
