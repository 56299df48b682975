//! Starting llama.cpp, and loading a model into it.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::sync::OnceLock;

use llama_cpp_2::context::LlamaContext;
use llama_cpp_2::context::params::LlamaContextParams;
use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_2::model::LlamaModel;
use llama_cpp_2::model::params::LlamaModelParams;

use crate::failure::Failure;
use crate::worker::{is_exiting, stop_threads_first_at_exit};

pub(crate) fn start() -> Result<&'static LlamaBackend, Failure> {
    static BACKEND: OnceLock<llama_cpp_2::Result<LlamaBackend>> = OnceLock::new();
    let started = BACKEND.get_or_init(|| {
        send_logs_to_debug();
        LlamaBackend::init()
    });
    started.as_ref().map_err(Failure::engine)
}

pub(crate) fn load(path: &Path) -> Result<LlamaModel, Failure> {
    if !path.is_file() {
        return Err(Failure::Missing(path.into()));
    }
    let parameters = LlamaModelParams::default().with_progress_callback(|_| !is_exiting());
    LlamaModel::load_from_file(start()?, path, &parameters).map_err(|_| Failure::unloadable(path))
}

/// A context whose sequences share one pool of `cells` tokens.
pub(crate) fn context(
    model: &LlamaModel,
    parameters: LlamaContextParams,
    cells: usize,
    threads: usize,
) -> Result<LlamaContext<'_>, Failure> {
    let parameters = parameters
        .with_n_ctx(std::num::NonZeroU32::new(cells as u32))
        .with_kv_unified(true)
        .with_n_threads(threads as i32)
        .with_n_threads_batch(threads as i32);
    let context = model.new_context(start()?, parameters);
    stop_threads_first_at_exit();
    context.map_err(|_| Failure::engine("too little memory is left"))
}

/// Ends the OpenMP threads that have computed for this one. While an idle model keeps its own, GNU OpenMP
/// counts more threads than cores and sleeps at every barrier, which slows the other model by a fifth.
#[allow(unsafe_code, reason = "llama.cpp offers no way to reach its OpenMP threads")]
pub(crate) fn dismiss_helper_threads() {
    #[cfg(target_env = "gnu")]
    {
        const SOFT: std::ffi::c_int = 1;
        unsafe extern "C" {
            fn omp_pause_resource_all(kind: std::ffi::c_int) -> std::ffi::c_int;
        }
        // SAFETY: llama.cpp links OpenMP on these targets, and no parallel region is open on this thread.
        unsafe { omp_pause_resource_all(SOFT) };
    }
}

// The binding's own bridge keeps llama.cpp's levels, whose warnings mean nothing to the owner.
#[allow(unsafe_code, reason = "llama.cpp takes its logger as a C callback")]
fn send_logs_to_debug() {
    unsafe extern "C" fn log(_: llama_cpp_sys_2::ggml_log_level, text: *const c_char, _: *mut c_void) {
        // SAFETY: llama.cpp passes a NUL-terminated string that outlives the call.
        let text = unsafe { CStr::from_ptr(text) };
        tracing::debug!(target: "llama_cpp", "{}", text.to_string_lossy().trim_end());
    }
    // SAFETY: the callback is a plain function that ignores the user data.
    unsafe { llama_cpp_sys_2::llama_log_set(Some(log), std::ptr::null_mut()) }
}
