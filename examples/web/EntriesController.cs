using Microsoft.AspNetCore.Mvc;

[ApiController, Route("api/entries")]
public class EntriesController(Book book) : ControllerBase
{
    [HttpGet]
    public IEnumerable<Entry> List() => book.Entries;

    [HttpPost]
    public IActionResult Add(Entry entry)
    {
        book.Add(entry);
        return CreatedAtAction(nameof(List), entry);
    }
}
