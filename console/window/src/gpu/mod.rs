//! The graphics card: one pass that draws the game's picture and then the menus, and recovery when the card is lost.

mod choice;
mod interface;
mod picture;

use crate::Picture;
use choice::Choice;
use egui::{ClippedPrimitive, TexturesDelta};
use interface::InterfacePainter;
use picture::PicturePainter;
use std::error::Error;
use std::sync::{Arc, OnceLock};
use wgpu::{Backend, Backends, CurrentSurfaceTexture, DeviceType, TextureFormat};
use winit::event_loop::OwnedDisplayHandle;
use winit::window::Window;

pub(crate) struct Scene<'a> {
    pub picture: Option<Picture<'a>>,
    pub meshes: Vec<ClippedPrimitive>,
    pub pixels_per_point: f32,
}

pub(crate) struct Gpu {
    window: Arc<Window>,
    display: OwnedDisplayHandle,
    link: Option<Link>,
    choice: Choice,
    interface: InterfacePainter,
}

/// Everything that dies with a surface or a device.
struct Link {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    picture: Option<PicturePainter>,
    /// The surface must be configured before its next use.
    outdated: bool,
    backend: Backend,
    /// Why, once it is lost.
    lost: Arc<OnceLock<String>>,
}

impl Gpu {
    pub fn new(window: Arc<Window>, display: OwnedDisplayHandle) -> Result<Self, String> {
        let mut choice = Choice::among(Backends::from_env().unwrap_or(Backends::PRIMARY | Backends::GL));
        let link = Some(Link::new(&window, &display, &mut choice).ok_or_else(|| choice.causes())?);
        Ok(Self { window, display, link, choice, interface: InterfacePainter::default() })
    }

    /// Why nothing can be drawn, once every way has been tried.
    pub fn failure(&self) -> Option<String> {
        self.choice.left.is_empty().then(|| self.choice.causes())
    }

    pub fn note(&mut self, changes: TexturesDelta) {
        self.interface.note(changes);
    }

    /// False if nothing could be shown, and it is worth trying again soon.
    pub fn show(&mut self, scene: Scene) -> bool {
        if self.size().contains(&0) {
            return true;
        }
        if self.link.as_ref().is_none_or(Link::is_lost) {
            self.interface.forget_device();
            // A window can have only one surface, so the old one goes first.
            if let Some(old) = self.link.take() {
                self.choice.note_loss(old.backend, old.lost.get().map_or("", String::as_str));
            }
            let mut attempt = Choice::among(self.choice.left);
            self.link = Link::new(&self.window, &self.display, &mut attempt);
            if self.link.is_none() {
                self.choice.note_none_opens(&attempt.causes());
            }
        }
        let size = self.size();
        let Some(link) = &mut self.link else { return false };
        // A surface that is outdated, as while the window is being resized, gives a frame once it is configured again.
        let Some(frame) = link.next_frame(size).or_else(|| link.outdated.then(|| link.next_frame(size))?) else {
            return false;
        };

        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [link.config.width, link.config.height],
            pixels_per_point: scene.pixels_per_point,
        };
        let mut encoder = link.device.create_command_encoder(&Default::default());
        let menus =
            (!scene.meshes.is_empty()).then(|| self.interface.prepare(link, &mut encoder, &scene.meshes, &screen));
        let mut pass = begin_black_pass(&mut encoder, &frame.texture);
        if let Some(picture) = scene.picture.filter(|picture| picture.place.is_positive()) {
            link.picture.take_if(|painter| !painter.suits(&picture));
            let new_painter = || PicturePainter::new(&link.device, link.config.format, &picture);
            link.picture.get_or_insert_with(new_painter).paint(&link.queue, &mut pass, &picture);
        }
        if let Some(menus) = menus.flatten() {
            menus.render(&mut pass, &scene.meshes, &screen);
        }
        drop(pass);
        link.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        link.queue.present(frame);
        self.choice.note_frame();
        !link.is_lost()
    }

    /// The window's size, as far as the card can draw. A larger viewport is an error, and would be taken for a loss.
    pub fn size(&self) -> [u32; 2] {
        let largest = self.largest_texture().map_or(u32::MAX, |side| side as u32);
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(largest))
    }

    pub fn largest_texture(&self) -> Option<usize> {
        self.link.as_ref().map(|link| link.device.limits().max_texture_dimension_2d as usize)
    }
}

impl Link {
    fn new(window: &Arc<Window>, display: &OwnedDisplayHandle, choice: &mut Choice) -> Option<Self> {
        let is_opengl_on_a_card = || {
            let adapters = pollster::block_on(instance(Backends::GL, display).enumerate_adapters(Backends::GL));
            adapters.iter().any(|adapter| adapter.get_info().device_type != DeviceType::Cpu)
        };
        while !choice.left.is_empty() {
            let (surface, adapter) = match find_adapter(choice.best(), window, display) {
                Ok(found) => found,
                Err(error) => {
                    choice.give_up(choice.best(), &error.to_string());
                    continue;
                }
            };
            let info = adapter.get_info();
            let is_software = info.device_type == DeviceType::Cpu && info.backend != Backend::Gl;
            if is_software && choice.left.contains(Backends::GL) && is_opengl_on_a_card() {
                drop(surface);
                let on_the_card = Self::new(window, display, &mut Choice::among(Backends::GL));
                if on_the_card.is_some() {
                    return on_the_card;
                }
                choice.give_up(Backends::GL, "OpenGL does not open");
                continue;
            }
            match Self::on(surface, &adapter) {
                Ok(link) => return Some(link),
                Err(error) => choice.give_up(info.backend.into(), &error.to_string()),
            }
        }
        None
    }

    fn on(surface: wgpu::Surface<'static>, adapter: &wgpu::Adapter) -> Result<Self, Box<dyn Error>> {
        let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        }))?;

        let mut config = surface.get_default_config(adapter, 1, 1).ok_or("the card cannot draw in this window")?;
        let plain = |format: &TextureFormat| matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm);
        config.format = surface.get_capabilities(adapter).formats.into_iter().find(plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        config.desired_maximum_frame_latency = 1;

        // By default wgpu panics on an error. A fresh device is a better answer to any that a driver can cause.
        let lost = Arc::new(OnceLock::new());
        let on_loss = lost.clone();
        let on_error = lost.clone();
        device.set_device_lost_callback(move |_, cause| _ = on_loss.set(cause));
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(error.to_string())));
        Ok(Self {
            surface,
            config,
            device,
            queue,
            picture: None,
            outdated: true,
            backend: adapter.get_info().backend,
            lost,
        })
    }

    fn is_lost(&self) -> bool {
        self.lost.get().is_some()
    }

    fn next_frame(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        // Configuring a surface with no area is an error, and a window may be minimized at any moment.
        if size.contains(&0) {
            return None;
        }
        if std::mem::take(&mut self.outdated) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&self.device, &self.config);
        }
        if self.is_lost() {
            return None;
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => return Some(frame),
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.outdated = true;
                return Some(frame);
            }
            CurrentSurfaceTexture::Outdated => self.outdated = true,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                _ = self.lost.set("it gives no frame".into())
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
        }
        None
    }
}

fn instance(backends: Backends, display: &OwnedDisplayHandle) -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty().with_env(),
        ..wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(display.clone()))
    })
}

fn find_adapter(
    backends: Backends,
    window: &Arc<Window>,
    display: &OwnedDisplayHandle,
) -> Result<(wgpu::Surface<'static>, wgpu::Adapter), Box<dyn Error>> {
    let instance = instance(backends, display);
    let surface = instance.create_surface(window.clone())?;
    let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::LowPower),
        compatible_surface: Some(&surface),
        ..Default::default()
    }))?;
    Ok((surface, adapter))
}

fn begin_black_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'static> {
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
    };
    let pass = wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    encoder.begin_render_pass(&pass).forget_lifetime()
}
