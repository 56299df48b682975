use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use ingrain_store::{IfPresent, write_whole};

#[test]
fn a_whole_write_goes_through_a_link_and_keeps_only_what_it_is_told_to() {
    for (if_present, text, mode) in [
        (IfPresent::Keep, "old", 0o644),
        (IfPresent::ReplaceText, "new", 0o644),
        (IfPresent::Replace, "new", 0o600),
    ] {
        let folder = tempfile::TempDir::new().unwrap();
        let (file, link) = (folder.path().join("file"), folder.path().join("link"));
        let found =
            || (fs::read_to_string(&file).unwrap(), file.metadata().unwrap().permissions().mode() & 0o777);
        write_whole(&file, "old", if_present).unwrap();
        assert_eq!(found(), ("old".to_owned(), 0o600));
        fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
        symlink(&file, &link).unwrap();
        write_whole(&link, "new", if_present).unwrap();
        assert_eq!(found(), (text.to_owned(), mode));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
