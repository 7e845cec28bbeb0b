// A guest book: a Razor page with a form, a style sheet, a settings file, an MVC controller and a minimal API.
// Nothing in it is particular to vitro. See docs/web.md.
var builder = WebApplication.CreateBuilder(args);
builder.Services.AddRazorPages();
builder.Services.AddControllers();
builder.Services.AddHealthChecks();
builder.Services.AddSingleton<Book>();

var app = builder.Build();
app.MapStaticAssets();
app.MapRazorPages().WithStaticAssets();
app.MapControllers();
app.MapHealthChecks("/health");
app.MapGet("/api/title", (IConfiguration settings) => settings["Title"]);
app.Run();
